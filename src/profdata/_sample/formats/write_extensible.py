"""Writes Extensible Binary."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import TYPE_CHECKING
from profdata._native.buffer import Buffer, word_bytes
from profdata._native.column import Column
from profdata._sample.formats import layouts
from profdata._sample.formats.layouts import Flag, Layout
from profdata._sample.formats.prefix import write_prefix, write_sizes, write_summary
from profdata._sample.formats.sections import ENTRY_SIZE
from profdata._sample.formats.writing import Style, function_order, start_summary
from profdata._sample.kernels.queries import Features
from profdata._sample.kernels.write_binary import BinaryWriter
from profdata._sample.model.profile import SHOULD_BE_INLINED, SampleModel

if TYPE_CHECKING:
    from profdata._sample.kernels import compatibility
else:
    compatibility = optional.later("profdata._sample.kernels.compatibility")

_LLVM_COMPRESSION_LEVEL = 9


class _Part:
    """A section while it is written."""

    def __init__(self, kind: int, flags: dict[Flag, bool] | None = None) -> None:
        self.kind = kind
        self.flags = sum(flag.mask for flag, wanted in (flags or {}).items() if wanted)
        self.content = Buffer()

    def compress(self) -> None:
        self.flags |= layouts.COMPRESSED.mask
        if plain := self.content.view():
            packed = optional.zlib.compress(plain, _LLVM_COMPRESSION_LEVEL)
            self.content = Buffer()
            write_sizes(self.content, len(plain), len(packed))
            self.content.write(packed)


def write_extensible(model: SampleModel, style: Style) -> Buffer:
    """The bytes of the file, with the sections in the order that the style's release has them."""
    layout = layouts.layout_for(style.release)
    summarised = start_summary(model, style)
    has_contexts = model.contexts
    order = function_order(model, layout)
    if has_contexts and not layout.context_section:
        model, order = _with_contexts_as_names(model, order)
    features = Features(model.table)
    used = features.used_names()
    writer = BinaryWriter(model.table, used, style.workers, contexts=model.contexts)
    names = _names(model, writer, style, layout)

    writer.vtables = features.vtables or style.vtable_flag
    preinlined = model.preinlined or bool(features.attributes & SHOULD_BE_INLINED)
    summary = _Part(
        layouts.SUMMARY,
        {
            layouts.PARTIAL: model.partial,
            layouts.CONTEXT: has_contexts and layout.context_flag,
            layouts.FLOW_SENSITIVE: model.flow_sensitive,
            layouts.PREINLINED: preinlined and layout.nested_metadata,
            layouts.VTABLES: writer.vtables,
        },
    )
    attributes = layout.context_flag and (has_contexts or preinlined or bool(features.attributes))

    front = [summary, names]
    symbols = _Part(layouts.SYMBOLS)
    symbols.content.write(b"\0".join([*model.symbols, b""]))
    back = []
    if layout.metadata_section or style.split:
        back.append(_metadata(model, writer, attributes, layout))
    if style.split:
        nested, flat = compatibility.split_by_inlinees(model.table, order)
        offsets, functions = _functions(model, writer, nested, flat=False)
        flat_offsets, flat_functions = _functions(model, writer, flat, flat=True)
        listed = [*front, offsets, functions, flat_offsets, flat_functions, symbols, *back]
        stored = [*front, functions, offsets, flat_functions, flat_offsets, symbols, *back]
    else:
        if layout.context_section:
            front.append(_Part(layouts.CONTEXTS))
            writer.write_contexts(front[-1].content)
        offsets, functions = _functions(model, writer, order, flat=False)
        listed = [*front, offsets, functions, symbols, *back]
        stored = [*front, functions, symbols, offsets, *back]
    write_summary(summary.content, summarised())
    if style.compress:
        for part in stored:
            part.compress()
    return _assemble(listed, stored, layout)


def _with_contexts_as_names(model: SampleModel, order: Column) -> tuple[SampleModel, Column]:
    table = compatibility.contexts_as_names(model.table)
    index_of = {table.title(index): index for index in range(len(table))}
    order = Column(index_of[model.title(index)] for index in order)
    return model._replace(table=table, contexts=False), order


def _names(model: SampleModel, writer: BinaryWriter, style: Style, layout: Layout) -> _Part:
    hashed = model.hashed or style.hash_names
    suffixes = model.unique_suffixes or writer.any_unique_suffix()
    part = _Part(
        layouts.NAMES,
        {
            layouts.HASHED: hashed,
            layouts.FIXED_HASHES: hashed and layout.fixed_hashes,
            layouts.UNIQUE_SUFFIXES: suffixes and layout.suffix_flag,
        },
    )
    if hashed:
        writer.write_hashes(part.content, layout.fixed_hashes)
    else:
        writer.write_names(part.content)
    return part


def _functions(
    model: SampleModel, writer: BinaryWriter, order: Column, *, flat: bool
) -> tuple[_Part, _Part]:
    """The offset table, and the functions that it lists."""
    functions = _Part(layouts.FUNCTIONS, {layouts.FLAT: flat})
    writer.write_functions(functions.content, order)
    offsets = _Part(layouts.OFFSETS, {layouts.FLAT: flat, layouts.ORDERED: model.contexts})
    writer.write_offsets(offsets.content, writer.by_context if model.contexts else order)
    return offsets, functions


def _metadata(model: SampleModel, writer: BinaryWriter, attributes: bool, layout: Layout) -> _Part:
    part = _Part(
        layouts.METADATA, {layouts.CHECKSUMS: model.probes, layouts.ATTRIBUTES: attributes}
    )
    if model.probes or attributes:
        nested = layout.nested_metadata and not model.contexts
        writer.write_metadata(part.content, model.probes, attributes, nested)
    return part


def _assemble(listed: list[_Part], stored: list[_Part], layout: Layout) -> Buffer:
    """The same parts, in the table's order and in the file's."""
    out = Buffer()
    write_prefix(out, "extbinary", layout.version)
    out.write(len(listed).to_bytes(8, "little"))
    table = len(out)
    out.write(bytes(len(listed) * ENTRY_SIZE))
    for part in stored:
        entry = word_bytes(part.kind, part.flags, len(out), len(part.content))
        out.patch(table + listed.index(part) * ENTRY_SIZE, entry)
        out.write(part.content.view())
    return out
