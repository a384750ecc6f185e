"""Writes the lists of lcov, Cobertura and JSON."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.source_functions import SourceFunction
from cython.cimports.profdata._native.buffer import Buffer, decimal_at
from cython.cimports.profdata._native.checks import u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.handles import Handles

from profdata._base.hints import Any, Callable, Iterable, Sequence


@cython.cclass
class Rows:
    """A table, which `text_of` writes."""

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, out: Buffer) -> cython.int:
        return 0


def text_of(pieces: Iterable[bytes | memoryview | Rows]) -> memoryview:
    """The pieces, one after another.

    Writing one file's table takes less time than waking a thread that waits for the GIL. So the
    tables of many files are collected, and the GIL is given up once for all of them.
    """
    ready: Buffer = Buffer()
    # For each table, how much of `ready` comes before it.
    ends: Column = Column()
    tables = []
    for piece in pieces:
        if isinstance(piece, Rows):
            tables.append(piece)
            ends.push(ready.size)
        else:
            ready.write(piece)
    handles: Handles = Handles(tables, Rows)
    ends.push(ready.size)
    out: Buffer = Buffer()
    done: u64 = 0
    index: u64
    with cython.nogil:
        for index in range(ends.size):
            out.put_bytes(ready.span(done, ends.at(index) - done), ends.at(index) - done)
            done = ends.at(index)
            if index < handles.size():
                cython.cast(Rows, handles.at(index)).write(out)
    return out.view()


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
    end: cython.pointer[u8] = decimal_at(out.append_span(21), value)
    end[0] = after
    out.size = end + 1 - out.data
    return 0


@cython.final
@cython.cclass
class JsonRows(Rows):
    """A list of numbers for each row, with commas between the lists."""

    columns: Handles

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = Handles(columns, Column)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, out: Buffer) -> cython.int:
        width: u64 = self.columns.size()
        row: u64
        index: u64
        for row in range(cython.cast(Column, self.columns.at(0)).size):
            if row:
                out.put_byte(ord(","))
            out.put_byte(ord("["))
            for index in range(width):
                value: u64 = cython.cast(Column, self.columns.at(index)).at(row)
                put_number(out, value, ord(",") if index + 1 < width else ord("]"))
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def needs_escapes(text: bytes) -> cython.bint:
    start: cython.p_const_uchar = text
    odd: cython.uchar = False
    index: cython.Py_ssize_t
    for index in range(len(text)):
        byte: cython.uchar = start[index]
        odd |= (byte < 0x20) | (byte > 0x7E) | (byte == ord('"')) | (byte == ord("\\"))
    return odd


def json_string(text: str, escaped: Callable[[str], str]) -> bytes:
    """The text in quotes. Only a text that needs escapes goes to `escaped`, which adds both."""
    plain: bytes = text.encode("utf-8", "surrogatepass")
    return escaped(text).encode() if needs_escapes(plain) else b'"' + plain + b'"'


def json_functions(
    functions: Sequence[SourceFunction], names: list[str], escaped: Callable[[str], str]
) -> memoryview:
    """An object for each function, with commas between them. `escaped` is as in `json_string`."""
    out: Buffer = Buffer()
    function: SourceFunction
    text: str
    for function, text in zip(functions, names, strict=True):
        name: bytes = text.encode("utf-8", "surrogatepass")
        if needs_escapes(name):
            name = escaped(text).encode()[1:-1]
        out.put_text(b',{"name":"' if out.size else b'{"name":"')
        out.put_bytes(name, len(name))
        out.put_text(b'","line":')
        out.put_decimal(function.line)
        out.put_text(b',"count":')
        put_number(out, function.hits, ord("}"))
    return out.view()


def are_distinct(functions: Sequence[SourceFunction], names: list[str]) -> bool:
    """Whether the functions' lines ascend, and no two share a name up to its first comma."""
    line: u64 = 0
    function: SourceFunction
    for function in functions:
        if function.line <= line:
            return False
        line = function.line
    seen: set = set()
    name: str
    for name in names:
        comma: cython.Py_ssize_t = name.find(",")
        seen.add(name if comma < 0 else name[:comma])
    return len(seen) == len(names)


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


@cython.final
@cython.cclass
class LcovLines(Rows):
    """`DA` entries."""

    lines: Column
    counts: Column

    def __init__(self, lines: Column, counts: Column) -> None:
        self.lines, self.counts = lines, counts

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, out: Buffer) -> cython.int:
        row: u64
        for row in range(self.lines.size):
            out.put_text(b"DA:")
            put_number(out, self.lines.at(row), ord(","))
            put_number(out, self.counts.at(row), ord("\n"))
        return 0


@cython.final
@cython.cclass
class LcovSides(Rows):
    """`BRDA` entries. As in llvm-cov's, conditions and sides are numbered within each line."""

    lines: Column
    counts: Column
    starts: Column

    def __init__(self, branches: Any) -> None:
        self.lines, self.counts = branches.line, branches.counts
        self.starts = condition_starts(branches)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, out: Buffer) -> cython.int:
        first_condition: u64 = 0
        condition: u64
        row: u64
        for condition in range(self.starts.size - 1):
            first: u64 = self.starts.at(condition)
            if self.lines.at(first) != self.lines.at(self.starts.at(first_condition)):
                first_condition = condition
            reached: u64 = 0
            for row in range(first, self.starts.at(condition + 1)):
                reached |= self.counts.at(row)
            for row in range(first, self.starts.at(condition + 1)):
                out.put_text(b"BRDA:")
                put_number(out, self.lines.at(row), ord(","))
                put_number(out, condition - first_condition, ord(","))
                put_number(out, row - self.starts.at(first_condition), ord(","))
                if reached:
                    put_number(out, self.counts.at(row), ord("\n"))
                else:
                    out.put_text(b"-\n")
        return 0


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
