"""The contexts of a memory profile as the stacks that `export` writes, and their names."""

from __future__ import annotations

from itertools import product

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Collection, Sequence
from profdata._base.text import counted
from profdata._compare.export import Measure
from profdata._compare.kernels.function_table import CallTree, FunctionTable
from profdata._memprof.model import fields
from profdata._memprof.model.names import spelled_guid
from profdata._memprof.model.profile import MemoryModel
from profdata._native.column import Column, counting
from profdata._native.cursor import Cursor
from profdata._native.md5 import name_hash
from profdata._sample.formats.name_sources import strings_in
from profdata._sample.kernels.unhashing import NameFinder


def allocation_table(
    model: MemoryModel, tree: CallTree, by: str
) -> tuple[FunctionTable, list[Measure]]:
    """A table with a line for each context, weighed `by` "bytes" or "allocations"; and both."""
    records = model.records()
    # Only a hand-written profile has a context without frames.
    contexts = [context for context in zip(*records.contexts(), strict=True) if context[0]]
    stacks, blocks = Column(stack for stack, _ in contexts), Column(block for _, block in contexts)
    # These are the names that Go's heap profiles have, and that pprof has options for.
    objects = Measure(b"alloc_objects", b"count", records.blocks.column(blocks, fields.ALLOC_COUNT))
    space = Measure(b"alloc_space", b"bytes", records.blocks.column(blocks, fields.TOTAL_SIZE))
    table = FunctionTable(tree, keep_lines=True)
    table.add_stacks(*records.stacks.tree(), stacks, (space if by == "bytes" else objects).counts)
    return table, [objects, space]


def names_in(binaries: Sequence[str], guids: Collection[int]) -> list[bytes]:
    """Those names among the binaries' symbols and debug information that have these GUIDs."""
    wanted = CallTree()
    for guid in guids:
        wanted.learn_as(guid, b"")
    finder = NameFinder(wanted.names, counting(len(wanted.names)))
    paths = filter(None, binaries) if guids else ()
    blocks = [block for path in paths for block in strings_in(path)]
    for endings, block in product((False, True), blocks):
        finder.search(Cursor(block), endings=endings)
    return [finder.found[number] for number in range(len(finder.found))]


def named_tree(models: Sequence[MemoryModel], binaries: Sequence[str], warn: Warn) -> CallTree:
    """Names that the profiles lack come from the binaries. The rest are spelled as GUIDs."""
    tree = CallTree()
    for model in models:
        tree.learn(model.sites.stacks.names)
    guids = sorted({guid for model in models for guid in model.sites.stacks.guids()})

    def unnamed() -> list[int]:
        return [guid for guid in guids if tree.names.number_of(guid) is None]

    for name in names_in(binaries, unnamed()):
        tree.learn_as(name_hash(name), name)
    missing = unnamed()
    for guid in missing:
        tree.learn_as(guid, spelled_guid(guid))
    if missing:
        message = f"the names of {counted(len(missing), 'function')} are known only by their hashes"
        warn(Diagnostic("names-unknown", message, hint="--profiled-binary finds them in a binary"))
    return tree
