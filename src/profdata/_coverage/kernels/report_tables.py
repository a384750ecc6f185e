"""Loops over the tables of a project's report: lines, branch sides and regions.

A table is a few columns of equal length. `project/model.py` says what each column holds.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import saturating_add, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._base.hints import Sequence
from profdata._native.column import counting, filled


def joined(parts: Sequence[Column]) -> Column:
    """The parts, one after another."""
    whole: Column = Column()
    part: Column
    for part in parts:
        whole.push_range(part, 0, part.size)
    return whole


def grouped(keys: Sequence[Column], counts: Column) -> tuple[Column, Column]:
    """One row for each distinct key, in the order of the keys, and the sum of that key's counts."""
    size: u64 = counts.size
    order: Column = counting(size)
    scratch: Column = filled(size, 0)
    index: u64
    key: Column
    values: Words
    for key in reversed(keys):
        values = key.span(0, size)
        for index in range(size):
            scratch.items[index] = values[order.items[index]]
        sort_pairs(scratch.items, order.items, size)

    differs: Column = filled(size, 0)
    for key in keys:
        values = key.span(0, size)
        for index in range(1, size):
            differs.items[index] |= values[order.items[index]] ^ values[order.items[index - 1]]

    rows: Column = Column()
    sums: Column = Column()
    for index in range(size):
        if index == 0 or differs.items[index]:
            rows.push(order.items[index])
            sums.push(0)
        last: u64 = sums.size - 1
        sums.items[last] = saturating_add(sums.items[last], counts.items[order.items[index]])
    return rows, sums


def count_positive(counts: Column) -> int:
    """How many of the counts are not 0."""
    positive: u64 = 0
    index: u64
    for index in range(counts.size):
        positive += counts.items[index] != 0
    return int(positive)


def rows_by_range(lines: Column, edges: Column, inside: cython.bint) -> Column:
    """The rows whose line is inside, or else outside, some ranges.

    Both columns ascend. `edges` holds each range's first line, then the line after its last.
    """
    rows: Column = Column()
    passed: u64 = 0
    row: u64
    for row in range(lines.size):
        while passed < edges.size and edges.items[passed] <= lines.items[row]:
            passed += 1
        if (passed & 1 != 0) == inside:
            rows.push(row)
    return rows


def missing_ranges(lines: Column, counts: Column) -> tuple[Column, Column]:
    """The first and last line of each stretch of rows whose count is 0."""
    firsts: Column = Column()
    lasts: Column = Column()
    size: u64 = lines.size
    numbers: Words = lines.span(0, size)
    hits: Words = counts.span(0, size)
    first: Words = firsts.append_span(size // 2 + 2)
    last: Words = lasts.append_span(size // 2 + 2)
    found: u64 = 0
    was_missed: u64 = False
    row: u64
    # Which lines ran is unpredictable, so every row is written down, and few are kept.
    for row in range(size):
        is_missed: u64 = not hits[row]
        first[found + was_missed] = numbers[row]
        found += was_missed & ~is_missed
        last[found] = numbers[row]
        was_missed = is_missed
    firsts.size = lasts.size = found + was_missed
    return firsts, lasts


def ranges_text(firsts: Column, lasts: Column) -> str:
    """Such as `7, 12-15`."""
    out: Buffer = Buffer()
    row: u64
    for row in range(firsts.size):
        out.put_text(b", " if row else b"")
        out.put_decimal(firsts.at(row))
        if lasts.at(row) != firsts.at(row):
            out.put_byte(ord("-"))
            out.put_decimal(lasts.at(row))
    return str(out.view(), "ascii")


def gaps_in(lines: Column) -> tuple[Column, Column]:
    """Of each stretch that lies between two of the lines, its first line and the line after it."""
    firsts: Column = Column()
    stops: Column = Column()
    row: u64
    for row in range(1, lines.size):
        if lines.items[row] != lines.items[row - 1] + 1:
            firsts.push(lines.items[row - 1] + 1)
            stops.push(lines.items[row])
    return firsts, stops


def missed_gaps(
    lines: Column, counts: Column, firsts: Column, stops: Column
) -> list[tuple[int, int]]:
    """Those stretches of which every line is among `lines`, with a count of 0. `firsts` ascend."""
    found = []
    row: u64 = 0
    gap: u64
    for gap in range(firsts.size):
        while row < lines.size and lines.items[row] < firsts.at(gap):
            row += 1
        line: u64 = firsts.at(gap)
        ahead: u64 = row
        while line < stops.at(gap) and ahead < lines.size:
            if lines.items[ahead] != line or counts.at(ahead):
                break
            line += 1
            ahead += 1
        if line == stops.at(gap):
            found.append((firsts.at(gap), line))
    return found


@cython.cfunc
def rows_on_line(lines: Column, first: u64, line: u64) -> u64:
    """How many rows from `first` on are of this line."""
    row: u64 = first
    while row < lines.size and lines.items[row] == line:
        row += 1
    return row - first


def added_by_position(lines: Column, counts: Column, split: u64) -> tuple[Column, Column]:
    """Unite two tables of branch sides by their order on each line; the second starts at `split`.

    Where they have equally many sides on a line, the counts add up. Elsewhere nothing says which
    side is which, so the table with more sides stands alone. Returns rows and their counts.
    """
    rows: Column = Column()
    sums: Column = Column()
    left: u64 = 0
    right: u64 = split
    index: u64
    while left < split or right < lines.size:
        takes_left: cython.bint = right == lines.size or (
            left < split and lines.at(left) <= lines.at(right)
        )
        line: u64 = lines.at(left if takes_left else right)
        on_left: u64 = min(rows_on_line(lines, left, line), split - left)
        on_right: u64 = rows_on_line(lines, right, line)
        first: u64 = left if on_left >= on_right else right
        for index in range(max(on_left, on_right)):
            rows.push(first + index)
            other: u64 = counts.at(right + index) if on_left == on_right else 0
            sums.push(saturating_add(counts.at(first + index), other))
        left += on_left
        right += on_right
    return rows, sums


def packed_lines(lines: Column, counts: Column) -> bytes:
    """The lines that ran, each as two LEB128 numbers: the step from the last, and the count."""
    packed: Buffer = Buffer()
    previous: u64 = 0
    row: u64
    for row in range(lines.size):
        if counts.at(row):
            packed.put_uleb(lines.items[row] - previous)
            packed.put_uleb(counts.items[row])
            previous = lines.items[row]
    return packed.view().tobytes()


def unpacked_lines(packed: bytes) -> tuple[Column, Column]:
    """The lines and counts that `packed_lines` was given, without those that did not run."""
    cursor: Cursor = Cursor(packed)
    lines: Column = Column()
    counts: Column = Column()
    line: u64 = 0
    while cursor.offset < cursor.end:
        line += cursor.read_uleb()
        lines.push(line)
        counts.push(cursor.read_uleb())
    return lines, counts


def spread_tests(lines: Column, counts: Column, tests: Sequence[bytes]) -> tuple[bytes, Column]:
    """For each line, a bit for each test that ran it, and what the tests leave of its count.

    Each test is given as packed lines. A line's bits fill whole bytes, the first test's lowest.
    """
    width: u64 = (len(tests) + 7) // 8
    bits: Buffer = Buffer()
    bits.put_repeated(0, width * lines.size)
    rest: Column = joined([counts])
    test: u64
    for test, packed in enumerate(tests):
        cursor: Cursor = Cursor(packed)
        line: u64 = 0
        row: u64 = 0
        while cursor.offset < cursor.end:
            line += cursor.read_uleb()
            count: u64 = cursor.read_uleb()
            while row < lines.size and lines.items[row] < line:
                row += 1
            if row < lines.size and lines.items[row] == line:
                bits.data[row * width + test // 8] |= 1 << test % 8
                rest.put(row, rest.at(row) - min(rest.at(row), count))
    return bits.view().tobytes(), rest


def has_marker(content: bytes) -> bool:
    """Whether it has `LCOV_EXCL_`. Looking for the rare X first is five times as quick as `in`."""
    text: cython.p_const_char = content
    size: cython.Py_ssize_t = len(content)
    place: cython.Py_ssize_t = 6
    while place + 4 <= size:
        found = cython.cast(cython.p_const_char, memchr(text + place, ord("X"), size - 3 - place))
        if not found:
            return False
        if not memcmp(found - 6, b"LCOV_EXCL_", 10):
            return True
        place = found + 1 - text
    return False


def count_line_feeds(content: bytes) -> int:
    """As `bytes.count`, which looks at one byte at a time. Compilers make this vector code."""
    text: cython.p_const_char = content
    size: u64 = len(content)
    total: u64 = 0
    start: u64 = 0
    index: u64
    while start < size:
        in_block: cython.uchar = 0
        for index in range(start, min(start + 240, size)):
            in_block += text[index] == ord("\n")
        total += in_block
        start += 240
    return int(total)
