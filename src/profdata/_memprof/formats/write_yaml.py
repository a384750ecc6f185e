"""Writes a memory profile as the YAML that LLVM prints and reads (MemProfYAML.h)."""

from __future__ import annotations

import re

from profdata._base.hints import Iterator
from profdata._base.text import to_bytes, to_text
from profdata._core.releases import Release
from profdata._memprof.kernels.text import YamlWriter, number_list
from profdata._memprof.model.data_accesses import DataAccesses
from profdata._memprof.model.fields import FIELDS
from profdata._memprof.model.profile import MemoryModel, record_ranges
from profdata._memprof.model.summary import summary_comments
from profdata._memprof.model.versions import CALLEES_SINCE, OPTIONAL_YAML_LISTS_SINCE
from profdata._native.column import Column
from profdata._native.names import Names

_KEY_WIDTH = 17
# After `needsQuotes` of LLVM's YAMLTraits.h.
_PLAIN = re.compile(r"[\w^.]([\w^.,\t -]*[\w^.,-])?", re.ASCII)
_NOT_A_STRING = re.compile(
    r"null|Null|NULL|true|True|TRUE|false|False|FALSE|\.(nan|NaN|NAN|inf|Inf|INF)"
    r"|0o[0-7]+|0x[0-9a-fA-F]+|(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?",
    re.ASCII,
)
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def yaml_parts(model: MemoryModel, release: Release) -> Iterator[bytes | memoryview]:
    """The text in the form that the release reads, without what that cannot hold."""
    records = model.records()
    accesses = model.data_accesses
    has_accesses = release >= CALLEES_SINCE and not accesses.is_empty
    if release >= CALLEES_SINCE:
        yield summary_comments(records, accesses)
    yield b"---\n"
    has_empty_lists = release < OPTIONAL_YAML_LISTS_SINCE
    if len(records):
        yield b"HeapProfileRecords:\n"
    elif has_empty_lists:
        yield b"HeapProfileRecords: []\n"
    elif not has_accesses:
        yield b"{}\n"
    keys = Names()
    for field in FIELDS.values():
        keys.add(_key(field.name, 10).encode())
    writer = YamlWriter(
        records, keys, has_empty_lists=has_empty_lists, has_bare_calls=release < CALLEES_SINCE
    )
    order = model.table_order(records)
    for first, stop in record_ranges(records):
        yield writer.write(order, first, stop).view()
    if has_accesses:
        yield to_bytes("".join(_data_access_lines(accesses)))
    yield b"...\n"


def _key(name: str, indent: int, *, starts_item: bool = False) -> str:
    """What stands in front of a value on its line."""
    return ("- " if starts_item else "").rjust(indent) + f"{name}: ".ljust(_KEY_WIDTH)


def _data_access_lines(accesses: DataAccesses) -> Iterator[str]:
    yield "DataAccessProfiles:\n"
    if accesses.sampled:
        yield "  SampledRecords:\n"
    for symbol, (total, locations) in accesses.sampled.items():
        if isinstance(symbol, int):
            yield f"{_key('Hash', 6, starts_item=True)}{symbol}\n"
        else:
            yield f"{_key('Symbol', 6, starts_item=True)}{_scalar(symbol)}\n"
        yield f"{_key('AccessCount', 6)}{total}\n"
        if locations:
            yield "      Locations:\n"
        for file, line in locations:
            yield f"{_key('FileName', 10, starts_item=True)}{_scalar(file)}\n"
            yield f"{_key('Line', 10)}{line}\n"
    if accesses.cold_names:
        yield "  KnownColdSymbols:\n"
        yield from (f"    - {_scalar(name)}\n" for name in sorted(accesses.cold_names))
    if accesses.cold_hashes:
        key = _key("KnownColdStrHashes", 2)
        yield key + number_list(Column(sorted(accesses.cold_hashes)), len(key)).decode()


def _scalar(name: bytes) -> str:
    text = to_text(name)
    if _PLAIN.fullmatch(text) and not _NOT_A_STRING.fullmatch(text):
        return text
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(char: str) -> str:
    if char in _ESCAPES or char.isprintable():
        return _ESCAPES.get(char, char)
    return f"\\x{ord(char):02X}" if ord(char) < 0x80 else f"\\U{ord(char):08X}"
