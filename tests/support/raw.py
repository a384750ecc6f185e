"""Builds raw profiles as other systems' runtimes lay them out, without the product's tables."""

import hashlib
import struct

IR = 1 << 56
SINGLE_BYTE = 1 << 60
ENTRIES_ONLY = 1 << 61
TEMPORAL = 1 << 63


def raw_profile(
    records,
    counters,
    *,
    version=10,
    flags=0,
    pointer="Q",
    order="<",
    delta=-0x1000,
    names_address=0x140009000,
    distance_bits=None,
    names=None,
    binary_id=b"",
):
    """A profile of version 8 or 10. Each record is (name, hash, counters' offset, their number).

    `counters` is the whole section. `delta` is its distance from the first record. A record of
    another compiler has that compiler's version as a fifth item.
    """
    wide = pointer == "Q"
    mask = (1 << (distance_bits or (64 if wide else 32))) - 1
    table = b""
    for name, hashed, offset, count, *foreign in records:
        is_old = (foreign or [version]) == [8]
        name_hash = int.from_bytes(hashlib.md5(name).digest()[:8], "little")
        pointers = [delta + offset - len(table) & mask, *[0] * (2 if is_old else 3)]
        fields = f"{order}QQ{len(pointers)}{pointer}I{4 if is_old else 12}x"
        table += padded(struct.pack(fields, name_hash, hashed, *pointers, count))
    size = {(8, True): 48, (8, False): 40, (10, True): 64, (10, False): 48}[version, wide]
    table += bytes(-len(table) % size)
    names = [name for name, *_ in records] if names is None else names
    chunks = b"".join(bytes([len(name), 0]) + name for name in names)
    ids = struct.pack(f"{order}Q", len(binary_id)) + padded(binary_id) if binary_id else b""
    number = len(counters) // (1 if flags & SINGLE_BYTE else 8)
    magic = 0xFF6C70726F667281 if wide else 0xFF6C70726F665281
    header = [magic, version | flags, len(ids), len(table) // size, 0, number, -len(counters) % 8]
    if version == 8:
        header += [len(chunks), delta & mask, names_address, 1]
    else:
        header += [0, 0, len(chunks), delta & mask, 0, names_address, 0, 0, 2]
    sections = ids + table + padded(counters) + padded(chunks)
    return struct.pack(f"{order}{len(header)}Q", *header) + sections


def padded(content):
    return content + bytes(-len(content) % 8)


def words(*counts, order="<"):
    return struct.pack(f"{order}{len(counts)}Q", *counts)
