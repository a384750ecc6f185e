"""Reads the lines and branches of lcov files."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp, strlen
from cython.cimports.profdata._native.checks import U32_MAX, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.lines import Lines


@cython.cfunc
def starts_with(lines: Lines, prefix: cython.p_const_char) -> cython.bint:
    return lines.length >= strlen(prefix) and not memcmp(lines.text, prefix, strlen(prefix))


@cython.cfunc
def field_end(lines: Lines, start: u64) -> u64:
    """Where the field that begins at `start` ends: at a comma, or at the end of the line."""
    while start < lines.length and lines.text[start] != ord(","):
        start += 1
    return start


@cython.cfunc
def number_in(lines: Lines, start: u64, stop: u64) -> u64:
    while start < stop and lines.at(start) == ord(" "):
        start += 1
    while start < stop and lines.at(stop - 1) == ord(" "):
        stop -= 1
    return lines.integer(start, stop, 10)


@cython.cclass
class LcovRecord:
    """Reads up to the next `end_of_record`, and holds what it met, in the order of the text.

    `DA` and `BRDA` entries, which are most of it, go into columns. Python reads the `others`.
    """

    lines = cython.declare(Column, visibility="readonly")
    counts = cython.declare(Column, visibility="readonly")
    branch_lines = cython.declare(Column, visibility="readonly")
    blocks = cython.declare(Column, visibility="readonly")
    sides = cython.declare(Column, visibility="readonly")
    taken = cython.declare(Column, visibility="readonly")
    entries: list[tuple[int, bytes]]
    # How many counts were negative, as gcov's are after a race between threads. They count as 0.
    negatives = cython.declare(u64, visibility="readonly")
    # Whether `end_of_record` was reached before the end of the text.
    is_whole = cython.declare(cython.bint, visibility="readonly")

    def __init__(self, text: Lines) -> None:
        self.lines, self.counts = Column(), Column()
        self.branch_lines, self.blocks = Column(), Column()
        self.sides, self.taken = Column(), Column()
        self.entries = []
        while text.length and not self.is_whole:
            if starts_with(text, b"DA:"):
                self.read_line(text)
            elif starts_with(text, b"BRDA:"):
                self.read_side(text)
            elif starts_with(text, b"end_of_record"):
                self.is_whole = True
            else:
                entry: bytes = cython.cast(cython.p_char, text.text)[: text.length]
                self.entries.append((text.number, entry))
            text.advance()

    def others(self) -> list[tuple[int, bytes]]:
        """Each other entry, after its line number in the text."""
        return self.entries

    @cython.cfunc
    def count_in(self, text: Lines, start: u64, stop: u64) -> u64:
        if text.at(start) != ord("-"):
            return number_in(text, start, stop)
        # A lone dash is a branch whose condition was never reached.
        if stop > start + 1:
            number_in(text, start + 1, stop)
            self.negatives += 1
        return 0

    @cython.cfunc
    def line_in(self, text: Lines, start: u64, stop: u64) -> u64:
        line: u64 = number_in(text, start, stop)
        if line > U32_MAX:
            fail(b"line-too-large", text.number, line)
        return line

    @cython.cfunc
    def read_line(self, text: Lines) -> cython.int:
        """`DA:LINE,COUNT[,CHECKSUM]`."""
        comma: u64 = field_end(text, 3)
        line: u64 = self.line_in(text, 3, comma)
        count: u64 = self.count_in(text, comma + 1, field_end(text, comma + 1))
        if line:
            self.lines.push(line)
            self.counts.push(count)
        return 0

    @cython.cfunc
    def read_side(self, text: Lines) -> cython.int:
        """`BRDA:LINE,BLOCK,SIDE,COUNT`. From lcov 2, BLOCK may follow letters and SIDE be text."""
        first: u64 = field_end(text, 5)
        second: u64 = field_end(text, first + 1)
        last: u64 = text.length - 1
        while last > second and text.text[last] != ord(","):
            last -= 1
        if last <= second:
            fail(b"too-few-fields", text.number, 0)
        line: u64 = self.line_in(text, 5, first)
        block: u64 = first + 1
        while block < second and text.text[block] >= ord("A"):
            block += 1
        is_numbered: cython.bint = text.after_digits(second + 1) == last
        side: u64 = number_in(text, second + 1, last) if is_numbered else self.sides.size
        if line:
            self.branch_lines.push(line)
            self.blocks.push(number_in(text, block, second))
            self.sides.push(side)
            self.taken.push(self.count_in(text, last + 1, text.length))
        return 0
