"""Finds the records that different compilers name or hash differently."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._instr.kernels.records import Records
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, MAX, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.md5 import hash_name
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._native.column import filled


@cython.cfunc
def any_name_has(names: Names, byte: u8) -> cython.bint:
    return names.text.size != 0 and memchr(names.text.data, byte, names.text.size) != cython.NULL


@cython.cfunc
def rows_per_name(records: Records) -> Column:
    counts: Column = filled(records.names.index.size, 0)
    row: u64
    for row in range(records.name.size):
        counts.span(records.name.at(row), 1)[0] += 1
    return counts


def twin_names(newer: Records, older: Records) -> tuple[Column, Column]:
    """The numbers of each `FILE;NAME` that `newer` has, and of its `FILE:NAME` in `older`."""
    with_semicolon: Column = Column()
    with_colon: Column = Column()
    if not any_name_has(newer.names, ord(";")) or not any_name_has(older.names, ord(":")):
        return with_semicolon, with_colon
    newer_rows: Column = rows_per_name(newer)
    older_rows: Column = rows_per_name(older)
    spelling: Buffer = Buffer()
    name: u64
    with cython.nogil:
        for name in range(newer_rows.size):
            spelling.size = 0
            newer.names.write(name, spelling)
            after: u64 = spelling.size if newer_rows.at(name) else 0
            while after and spelling.data[after - 1] != ord(";"):
                after -= 1
            if not after:
                continue
            spelling.data[after - 1] = ord(":")
            twin: u64 = older.names.find(hash_name(spelling.data, spelling.size))
            if twin != ABSENT and older_rows.at(twin):
                with_semicolon.push(name)
                with_colon.push(twin)
    return with_semicolon, with_colon


def substituted(values: Column, old: Column, new: Column) -> Column:
    """A copy of `values` with `new[i]` in place of each `old[i]`. `old` has no repeats."""
    places: PairIndex = PairIndex()
    changed: Column = Column()
    index: u64
    with cython.nogil:
        places.make_room(old.size + 1)
        for index in range(old.size):
            places.intern(old.at(index), 0)
        changed.reserve(values.size)
        for index in range(values.size):
            place: u64 = places.find(values.at(index), 0)
            changed.push(values.at(index) if place == ABSENT else new.at(place))
    return changed


@cython.cfunc
def by_name_and_hash(records: Records) -> PairIndex:
    functions: PairIndex = PairIndex()
    functions.make_room(records.hash.size + 1)
    row: u64
    for row in range(records.hash.size):
        functions.intern(records.names.hash_of(records.name.at(row)), records.hash.at(row))
    return functions


@cython.cfunc
def has_cleared_hash(records: Records, other: Records) -> cython.bint:
    """Whether some hash is that of the same name in `other`, with its top four bits cleared."""
    cleared: PairIndex = PairIndex()
    cleared.make_room(1)
    row: u64
    for row in range(other.hash.size):
        if other.hash.at(row) >> 60:
            cleared.intern(other.names.hash_of(other.name.at(row)), other.hash.at(row) & MAX >> 4)
    for row in range(records.hash.size if cleared.size else 0):
        name: u64 = records.names.hash_of(records.name.at(row))
        if cleared.find(name, records.hash.at(row)) != ABSENT:
            return True
    return False


def hashes_as_in(records: Records, other: Records) -> Column:
    """The hashes of `records`, each replaced by that of `other` if only the top four bits differ.

    One of the two must have those bits clear. A hash that both tables have stays paired as it is.
    """
    if not has_cleared_hash(records, other) and not has_cleared_hash(other, records):
        return records.hash
    ours: PairIndex = by_name_and_hash(records)
    theirs: PairIndex = by_name_and_hash(other)
    hashes: Column = Column()
    row: u64
    top: u64
    with cython.nogil:
        for row in range(records.hash.size):
            name: u64 = records.names.hash_of(records.name.at(row))
            hashed: u64 = records.hash.at(row)
            hashes.push(hashed)
            if theirs.find(name, hashed) != ABSENT:
                continue
            for top in range(1 if hashed >> 60 else 16):
                twin: u64 = top << 60 | hashed & MAX >> 4
                if theirs.find(name, twin) != ABSENT and ours.find(name, twin) == ABSENT:
                    hashes.put(row, twin)
                    break
    return hashes


def rows_of_repeated_names(records: Records) -> Column:
    """The rows whose name another row has too."""
    counts: Column = rows_per_name(records)
    rows: Column = Column()
    row: u64
    for row in range(records.name.size):
        if counts.at(records.name.at(row)) > 1:
            rows.push(row)
    return rows


def count_repeated_names(records: Records) -> tuple[int, bool]:
    """In a sorted table: how many names have several hashes, and whether two of one name's
    differ only in their top four bits."""
    names: u64 = 0
    has_twins: cython.bint = False
    first: u64 = 0
    row: u64
    earlier: u64
    for row in range(1, records.name.size):
        if records.name.at(row) != records.name.at(first):
            first = row
            continue
        names += row == first + 1
        # A hash without those bits sorts before any that has them.
        if records.hash.at(row) >> 60 and not has_twins:
            for earlier in range(first, row):
                has_twins |= records.hash.at(earlier) == records.hash.at(row) & MAX >> 4
    return int(names), bool(has_twins)
