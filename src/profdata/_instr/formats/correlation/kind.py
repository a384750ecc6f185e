"""Tells the kind of instrumentation in a binary, which its runtime would write as flags.

The flags are in one constant, beside the raw version. A PE file or a stripped one has no symbol
for that constant, so there most flags are inferred, and the constant is searched for.
"""

from __future__ import annotations

import re

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, error
from profdata._base.hints import Collection, Iterator
from profdata._instr.formats.correlation.sections import COUNTERS
from profdata._instr.formats.errors import split_version_word
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, IR, SINGLE_BYTE, kind_names
from profdata._objects.object_file import ObjectFile

_SYMBOL = "__llvm_profile_raw_version"
_CONSTANT_SECTIONS = (".rodata", ".const", ".rdata")
# `computeCFGHash` in PGOInstrumentation.cpp puts a checksum above these bits. The front end packs
# the few statements of a short function into them, and a program has some short function.
_LEAST_IR_HASH = 1 << 28
# `NamedInstrProfRecord::CS_FLAG_IN_FUNC_HASH`.
_CONTEXT_SENSITIVE_HASH = 1 << 60


def has_single_byte_counters(file: ObjectFile) -> bool:
    """Whether the counters are single bytes. Those start as 0xFF, and all others as 0."""
    return any(any(file.read(section, size=64)) for section in file.sections(COUNTERS))


def flags_of(
    file: ObjectFile, versions: Collection[int], hashes: Collection[int], warn: Warn
) -> int:
    """The flags that the binary's runtime would write.

    `versions` are the raw versions that fit its records, and `hashes` are those of its functions.
    """
    if word := file.variable(_SYMBOL, 8):
        try:
            return _flags_in(word, file)
        except ProfileError as problem:
            raise error("bad-binary", problem.diagnostic.message, file=file.name) from None
    flags = SINGLE_BYTE.mask if has_single_byte_counters(file) else 0
    if file.section("__llvm_covmap") or min(hashes) < _LEAST_IR_HASH:
        return flags
    if any(each & _CONTEXT_SENSITIVE_HASH for each in hashes):
        flags |= CONTEXT_SENSITIVE.mask
    inferred = IR.mask | SINGLE_BYTE.mask | CONTEXT_SENSITIVE.mask
    found = {each for each in _search(file, versions) if each & inferred == flags | IR.mask}
    plainest = min(
        found, key=lambda each: (each.bit_count(), each), default=flags & SINGLE_BYTE.mask
    )
    if len(found) > 1:
        kind = "+".join(kind_names(plainest))
        message = f"the binary has no symbol {_SYMBOL}; its instrumentation is taken to be {kind}"
        warn(Diagnostic("kind-assumed", message, file=file.name))
    return plainest


def _flags_in(word: bytes, file: ObjectFile) -> int:
    return split_version_word(int.from_bytes(word, "big" if file.big_endian else "little"))[1]


def _search(file: ObjectFile, versions: Collection[int]) -> Iterator[int]:
    """The flags of each constant that looks like the one. Large programs have several."""
    version = b"[%s]" % re.escape(bytes(versions))
    # The flags are the top nine bits.
    word = rb"[^\0][\0\x80]\0{5}%s" if file.big_endian else rb"%s\0{5}[\0\x80][^\0]"
    pattern = re.compile(word % version)
    for section in (each for name in _CONSTANT_SECTIONS for each in file.sections(name)):
        content = file.read(section)
        for start in (match.start() for match in pattern.finditer(content)):
            if (section.address + start) % file.pointer_size == 0:
                try:
                    yield _flags_in(content[start : start + 8], file)
                except ProfileError:
                    continue
