"""Reads the files in which the names of a hashed profile are looked for."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._base.hints import Iterator
from profdata._io.contents import read_file
from profdata._objects import opening

# Symbols name what was not inlined everywhere, and debug information names the rest.
_SYMBOL_STRINGS = (".strtab", ".dynstr")
_DEBUG_STRINGS = (".debug_str", ".debug_str.dwo")


def strings_in(path: str) -> list[bytes]:
    """Blocks of strings that each end in a NUL: those of a binary, or the lines of a list."""
    return [block for name in opening.files_of(path) for block in _blocks(name, read_file(name))]


def _blocks(name: str, content: bytes) -> Iterator[bytes]:
    if not opening.is_object(content):
        yield _lines(name, content)
        return
    sections = _SYMBOL_STRINGS + _DEBUG_STRINGS
    has_symbols_elsewhere = False
    for arch in opening.architectures_of(name, content=content):
        for each in opening.objects_in(name, arch, content=content):
            has_symbols_elsewhere |= each.format != "ELF"
            yield from (each.read(part) for title in sections for part in each.sections(title))
    # The other formats keep their symbols' names outside any section.
    if has_symbols_elsewhere:
        yield content


def _lines(name: str, content: bytes) -> bytes:
    if b"\0" in content:
        message = "this is neither a binary nor a list of names in UTF-8 (it holds NUL bytes)"
        raise error("not-utf8", message, file=name)
    return b"\0".join(map(bytes.strip, content.removeprefix(b"\xef\xbb\xbf").splitlines()))
