"""Writes the lists of functions on a page: the outline, and the instantiations of each function."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
    first_source_region,
)
from cython.cimports.profdata._coverage.kernels.html_text import put_escaped_text, put_short_count
from cython.cimports.profdata._coverage.kernels.mappings import line_of
from cython.cimports.profdata._coverage.kernels.source_functions import SourceFunction
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._base.hints import Callable


@cython.cfunc
def put_name(out: Buffer, name: bytes) -> cython.int:
    return put_escaped_text(out, name, len(name))


def outline_html(functions: list[SourceFunction], names: list[bytes], anchor: bytes) -> memoryview:
    """A link to the line of each `SourceFunction`, with its name and count."""
    out: Buffer = Buffer()
    function: SourceFunction
    for index, function in enumerate(functions):
        hits: u64 = function.hits
        out.put_text(b'<a href="#')
        out.put_text(anchor)
        out.put_decimal(function.line)
        if not hits:
            out.put_text(b'" class="miss')
        out.put_text(b'"><span>')
        put_name(out, names[index])
        out.put_text(b"</span><b>")
        if hits:
            put_short_count(out, hits)
        else:
            out.put_text(b"never")
        out.put_text(b"</b></a>\n")
    return out.view()


@cython.final
@cython.cclass
class Instantiation:
    """The functions of one name that start at one place. Several builds may each have a version."""

    name: bytes
    count = cython.declare(u64, visibility="readonly")
    versions = cython.declare(list, visibility="readonly")
    listing = cython.declare(object, visibility="public")

    def __init__(self, name: bytes) -> None:
        self.name = name
        self.versions: list[int] = []
        self.listing: memoryview | None = None


def shared_starts(
    functions: Functions, members: Column, names_of: Callable[[list[int]], list[bytes]]
) -> list[tuple[int, list[Instantiation]]]:
    """For each place where members of several names start, their last line and them by name.

    `names_of` makes the names of symbols, given by their numbers.
    """
    starts: Column = Column()
    order: Column = Column()
    index: u64
    for index in range(members.size):
        starts.push(functions.mappings.record(functions.records.at(members.at(index))).start)
    order.push_range(members, 0, members.size)
    sort_pairs(starts.items, order.items, members.size)
    groups = []
    first: u64 = 0
    for index in range(1, members.size + 1):
        if index == members.size or starts.at(index) != starts.at(first):
            if index - first > 1:
                groups.append(by_name(functions, order.part(first, index), names_of))
            first = index
    return [group for group in groups if len(group[1]) > 1]


@cython.cfunc
def by_name(functions: Functions, numbers: Column, names_of: object) -> tuple:
    found: dict = {}
    function = cython.declare(Function)
    symbols = []
    counts: Column = Column()
    index: u64
    for index in range(numbers.size):
        functions.get(numbers.at(index), cython.address(function))
        symbols.append(function.record.shown_name)
        counts.push(function.counts[2 * first_source_region(cython.address(function))])
    for index, name in enumerate(names_of(symbols)):
        each: Instantiation = found.get(name) or found.setdefault(name, Instantiation(name))
        each.count = saturating_add(each.count, counts.at(index))
        each.versions.append(numbers.at(index))
    return line_of(function.record.end), [found[name] for name in sorted(found)]


def instantiations_html(members: list[Instantiation]) -> memoryview:
    """A folded list of names, each with its count and, if it ran, its folded listing."""
    out: Buffer = Buffer()
    ran: u64 = 0
    each: Instantiation
    for each in members:
        ran += each.count != 0
    out.put_text(b'<details class="inset"><summary>')
    out.put_decimal(len(members))
    out.put_text(b" instantiations, ")
    out.put_decimal(ran)
    out.put_text(b" ran</summary>\n")
    for each in members:
        if each.listing is None:
            out.put_text(b"<p><code>")
            put_name(out, each.name)
            out.put_text(b'</code> <span class="no">never ran</span></p>\n')
            continue
        out.put_text(b"<details><summary><code>")
        put_name(out, each.name)
        out.put_text(b'</code> <span class="yes">')
        put_short_count(out, each.count)
        out.put_text(b"&times;</span></summary>")
        out.write(each.listing)
        out.put_text(b"</details>\n")
    out.put_text(b"</details>\n")
    return out.view()
