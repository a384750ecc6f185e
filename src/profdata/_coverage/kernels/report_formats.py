"""Reads the lines and branches of lcov files, and writes the lists of lcov, Cobertura and JSON."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp, strlen
from cython.cimports.profdata._coverage.kernels.source_functions import SourceFunction
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import U32_MAX, fail, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.lines import Lines

from profdata._base.hints import Any, Sequence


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


def condition_starts(branches: Any) -> Column:
    """The first row of each condition in a table of branch sides, and then the table's length."""
    line: Column = branches.line
    column: Column = branches.column
    end_line: Column = branches.end_line
    end_column: Column = branches.end_column
    within: Column = branches.within
    starts: Column = Column()
    row: u64
    for row in range(line.size):
        if (
            row == 0
            or line.at(row) != line.at(row - 1)
            or column.at(row) != column.at(row - 1)
            or end_line.at(row) != end_line.at(row - 1)
            or end_column.at(row) != end_column.at(row - 1)
            or within.at(row) != within.at(row - 1)
        ):
            starts.push(row)
    starts.push(line.size)
    return starts


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def put_number(out: Buffer, value: u64, after: u8) -> cython.int:
    """A number and one more byte."""
    out.put_decimal(value)
    return out.put_byte(after)


def json_table(columns: Sequence[Column]) -> memoryview:
    """A list of numbers for each row, with commas between the lists."""
    rows: u64 = len(columns[0])
    width: u64 = len(columns)
    values: Column = Column()
    for column in columns:
        values.push_range(column, 0, rows)
    out: Buffer = Buffer()
    row: u64
    index: u64
    with cython.nogil:
        for row in range(rows):
            if row:
                out.put_byte(ord(","))
            out.put_byte(ord("["))
            for index in range(width - 1):
                put_number(out, values.at(index * rows + row), ord(","))
            put_number(out, values.at((width - 1) * rows + row), ord("]"))
    return out.view()


def json_functions(functions: Sequence[SourceFunction], quoted_names: list[str]) -> memoryview:
    """An object for each function, with commas between them."""
    out: Buffer = Buffer()
    function: SourceFunction
    for function, quoted in zip(functions, quoted_names, strict=True):
        name: bytes = quoted.encode("ascii")
        out.put_text(b',{"name":' if out.size else b'{"name":')
        out.put_bytes(name, len(name))
        out.put_text(b',"line":')
        out.put_decimal(function.line)
        out.put_text(b',"count":')
        put_number(out, function.hits, ord("}"))
    return out.view()


def are_distinct(functions: Sequence[SourceFunction], names: list[str]) -> bool:
    """Whether no two functions share a line, or their name up to its first comma."""
    seen: set = set()
    function: SourceFunction
    name: str
    for function, name in zip(functions, names, strict=True):
        comma: cython.Py_ssize_t = name.find(",")
        seen.add(name if comma < 0 else name[:comma])
        seen.add(function.line)
    return len(seen) == 2 * len(names)


def lcov_functions(functions: Sequence[SourceFunction], names: list[str]) -> bytes:
    """The `FN` entries, and then the `FNDA` entries."""
    places: Buffer = Buffer()
    counts: Buffer = Buffer()
    function: SourceFunction
    text: str
    for function, text in zip(functions, names, strict=True):
        name: bytes = text.encode("utf-8", "surrogateescape")
        put_function(places, b"FN:", function.line, name)
        put_function(counts, b"FNDA:", function.hits, name)
    return b"".join((places.view(), counts.view()))


@cython.cfunc
def put_function(out: Buffer, kind: cython.p_const_char, number: u64, name: bytes) -> cython.int:
    out.put_text(kind)
    put_number(out, number, ord(","))
    out.put_bytes(name, len(name))
    return out.put_byte(ord("\n"))


def lcov_lines(lines: Column, counts: Column) -> memoryview:
    """`DA` entries."""
    out: Buffer = Buffer()
    row: u64
    for row in range(lines.size):
        out.put_text(b"DA:")
        put_number(out, lines.at(row), ord(","))
        put_number(out, counts.at(row), ord("\n"))
    return out.view()


def lcov_sides(lines: Column, counts: Column, starts: Column) -> memoryview:
    """`BRDA` entries. As in llvm-cov's, conditions and sides are numbered within each line."""
    out: Buffer = Buffer()
    first_condition: u64 = 0
    condition: u64
    row: u64
    for condition in range(starts.size - 1):
        first: u64 = starts.at(condition)
        if lines.at(first) != lines.at(starts.at(first_condition)):
            first_condition = condition
        reached: u64 = 0
        for row in range(first, starts.at(condition + 1)):
            reached |= counts.at(row)
        for row in range(first, starts.at(condition + 1)):
            out.put_text(b"BRDA:")
            put_number(out, lines.at(row), ord(","))
            put_number(out, condition - first_condition, ord(","))
            put_number(out, row - starts.at(first_condition), ord(","))
            if reached:
                put_number(out, counts.at(row), ord("\n"))
            else:
                out.put_text(b"-\n")
    return out.view()


def cobertura_lines(lines: Column, counts: Column, side_lines: Column, taken: Column) -> memoryview:
    """A `<line>` element for each line, with the share of its branch sides that were taken."""
    out: Buffer = Buffer()
    side: u64 = 0
    row: u64
    for row in range(lines.size):
        total: u64 = 0
        covered: u64 = 0
        while side < side_lines.size and side_lines.at(side) <= lines.at(row):
            if side_lines.at(side) == lines.at(row):
                total += 1
                covered += taken.at(side) != 0
            side += 1
        out.put_text(b'<line number="')
        out.put_decimal(lines.at(row))
        out.put_text(b'" hits="')
        out.put_decimal(counts.at(row))
        if not total:
            out.put_text(b'" branch="false"/>\n')
            continue
        out.put_text(b'" branch="true" condition-coverage="')
        out.put_decimal(100 * covered // total)
        out.put_text(b"% (")
        out.put_decimal(covered)
        out.put_byte(ord("/"))
        out.put_decimal(total)
        out.put_text(b')"/>\n')
    return out.view()
