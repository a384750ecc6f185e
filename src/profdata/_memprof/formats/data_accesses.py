"""The data accesses at the end of a section of version 4, after LLVM's DataAccessProf.cpp."""

from __future__ import annotations

import struct
import zlib

from profdata._core.inflate import inflate
from profdata._core.uleb import encode_numbers
from profdata._memprof.formats.errors import malformed
from profdata._memprof.model.data_accesses import Accesses, DataAccesses, DataAccessSum
from profdata._native.cursor import Cursor

_SEPARATOR = b"\x01"


def read_data_accesses(cursor: Cursor) -> DataAccesses:
    """The cursor is at their start."""
    start = cursor.offset
    string_count, cold_count = cursor.uint(8), cursor.uint(8)
    strings = _read_strings(cursor)
    if len(strings) != string_count + cold_count:
        stated = f"{string_count + cold_count:,} names, and have {len(strings):,}"
        raise malformed(f"the data accesses state {stated}", offset=start)

    def string(index: int) -> bytes:
        if index >= string_count:
            cause = f"a data access refers to name {index:,} of {string_count:,}"
            raise malformed(cause, offset=cursor.offset)
        return strings[index]

    total = DataAccessSum()
    for name in strings[string_count:]:
        total.add_cold(name)
    for _ in range(cursor.uint(8)):
        total.add_cold(cursor.uint(8))
    for _ in range(cursor.uint(8)):
        number, is_hash, count = cursor.uint(8), cursor.uint(1), cursor.uint(8)
        places = tuple((string(cursor.uint(8)), cursor.uint(4)) for _ in range(cursor.uint(8)))
        total.add_sampled(number if is_hash else string(number), Accesses(count, places))
    return total.total()


def _read_strings(cursor: Cursor) -> list[bytes]:
    size = cursor.uint(8)
    end = cursor.offset + size
    strings: list[bytes] = []
    if size:
        plain_size, packed_size = cursor.uleb(), cursor.uleb()
        start = cursor.offset
        stored = cursor.take(packed_size or plain_size)
        plain = bytes(inflate(stored, plain_size, start)) if packed_size else stored
        strings = plain.split(_SEPARATOR)
    if cursor.offset != end:
        raise malformed(f"the names of the data accesses do not take {size:,} bytes", offset=end)
    cursor.skip(-size % 8)
    return strings


def encode_data_accesses(accesses: DataAccesses) -> bytes:
    """Each name is stored once and referred to by its index, but cold ones are listed again."""
    index_of: dict[bytes, int] = {}

    def index(string: bytes) -> int:
        return index_of.setdefault(string, len(index_of))

    records = [struct.pack("<Q", len(accesses.sampled))]
    for symbol, (total, locations) in accesses.sampled.items():
        number = symbol if isinstance(symbol, int) else index(symbol)
        records.append(struct.pack("<Q?QQ", number, isinstance(symbol, int), total, len(locations)))
        records += (struct.pack("<QI", index(file), line) for file, line in locations)
    cold_names, hashes = accesses.cold_names, accesses.cold_hashes
    for name in cold_names:
        index(name)

    plain = _SEPARATOR.join([*index_of, *cold_names])
    packed = zlib.compress(plain, 9)
    chunk = encode_numbers(len(plain), len(packed)) + packed if index_of else b""
    return b"".join(
        [
            struct.pack("<3Q", len(index_of), len(cold_names), len(chunk)),
            chunk + bytes(-len(chunk) % 8),
            struct.pack(f"<{len(hashes) + 1}Q", len(hashes), *hashes),
            *records,
        ]
    )
