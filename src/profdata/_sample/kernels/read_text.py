"""Reads the text encoding. A fault's place is a line number."""

import cython
from cython.cimports.libc.string import memchr, memcmp, strlen
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.lines import Lines
from cython.cimports.profdata._native.md5 import hash_name
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._sample.kernels.builder import (
    END,
    TOP,
    NodeRow,
    SampleBuilder,
    add_to,
)
from cython.cimports.profdata._sample.kernels.name_cache import NameCache
from cython.cimports.profdata._sample.kernels.table import (
    MAX_DEPTH,
    MAX_LINE,
    NO_CALLERS,
    SampleTable,
    frame_in,
    line_of,
    location_at,
)


@cython.cfunc
@cython.nogil
def is_bracketed(table: SampleTable, name: u64) -> cython.bint:
    text: Bytes = table.names.bytes_of(name)
    length: u64 = table.names.length_of(name)
    return length > 2 and text[0] == ord("[") and text[length - 1] == ord("]")


def any_bracketed(table: SampleTable) -> bool:
    """Whether any function's name spells a context."""
    index: u64
    for index in range(table.functions.size):
        if is_bracketed(table, table.function(index).name):
            return True
    return False


@cython.final
@cython.cclass
class TextReader:
    """Positions are indexes into the current line, which has no white space around it."""

    lines: Lines
    cache: NameCache
    builder: SampleBuilder
    # The function, and the inlinees that are open in it.
    stack: Column
    # The names of the current line's list, and the last count that it gives each.
    listed: PairIndex
    counts: Column
    title: Buffer
    vtable_lines: PairIndex
    # Before LLVM 3.8 nothing was indented and nothing inlined.
    indented: cython.bint
    first_unindented: u64
    contexts = cython.declare(cython.bint, visibility="readonly")
    probes = cython.declare(cython.bint, visibility="readonly")

    def __init__(self, builder: SampleBuilder, cache: NameCache) -> None:
        self.builder = builder
        self.cache = cache
        self.stack = Column()
        self.listed = PairIndex()
        self.counts = Column()
        self.title = Buffer()
        self.vtable_lines = PairIndex()

    def read(self, cursor: Cursor) -> None:
        self.lines = Lines(cursor)
        with cython.nogil:
            while self.lines.length:
                self.read_line()
                self.lines.advance()

    def add_as_contexts(self, table: SampleTable) -> None:
        """Add the functions of a table in which a name in brackets spells a context."""
        self.builder.read_from(table)
        self.lines = Lines(Cursor(b""))
        index: u64
        with cython.nogil:
            for index in range(table.functions.size):
                row: u64 = table.functions.at(index)
                name: u64 = table.record(row).name
                callers: u64 = NO_CALLERS
                if is_bracketed(table, name):
                    # A copy, since the frames' names are added to the text that holds this one.
                    self.title.size = 0
                    table.names.write(name, self.title)
                    self.lines.text = self.title.data
                    self.lines.length = self.title.size
                    callers = self.read_context(self.title.size, cython.address(name))
                self.builder.add_tree(self.builder.child(TOP, callers, name), row, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def refuse(self, reason: cython.p_const_char) -> cython.int:
        return fail(reason, self.lines.number, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_line(self) -> cython.int:
        colon: u64 = self.after_location(0)
        located: cython.bint = colon != 0 and self.has(colon, b": ")
        if not self.lines.indent and not located:
            return self.read_header()
        self.enter_depth()
        node: u64 = self.stack.at(self.stack.size - 1)
        if self.lines.at(0) == ord("!"):
            return self.read_metadata(self.builder.node(node))
        if not located:
            self.refuse(b"bad-line")
        location: u64 = self.location(0, colon)
        if line_of(location) > MAX_LINE:
            fail(b"line-too-large", self.lines.number, line_of(location))
        start: u64 = self.after_spaces(colon + 1)
        stop: u64 = self.lines.after_digits(start)
        if stop > start and self.ends_word(stop):
            self.builder.add_line(node, location, self.lines.integer(start, stop, 10))
            return self.read_list(node, location, stop, False)
        if self.has(start, b"vtables "):
            if self.echoes_vtables(node, location):
                return 0
            return self.read_list(node, location, start + strlen(b"vtables"), True)
        return self.read_inlinee(node, location, start)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def enter_depth(self) -> cython.int:
        """Close the inlinees that the line's indentation leaves."""
        indent: u64 = self.lines.indent
        if not self.stack.size:
            self.refuse(b"bad-header")
        if memchr(self.lines.text - indent, ord("\t"), indent):
            self.refuse(b"tab-indent")
        self.indented |= indent != 0
        if not indent and not self.first_unindented:
            self.first_unindented = self.lines.number
        if self.indented and self.first_unindented:
            fail(b"no-indent", self.first_unindented, 0)
        self.stack.size = min(self.stack.size, indent or 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def echoes_vtables(self, node: u64, location: u64) -> cython.bint:
        """LLVM prints a location's vtables after its body line, and again after its inlinees."""
        known: u64 = self.vtable_lines.size
        if self.vtable_lines.intern(node, hash_name(self.lines.text, self.lines.length)) == known:
            return False
        latest: u64 = self.builder.node(node).first_inlinee
        return latest != END and self.builder.sites.location(latest) == location

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_header(self) -> cython.int:
        if memchr(self.lines.text, ord("\r"), self.lines.length):
            self.refuse(b"lone-cr")
        second: u64 = self.last_number(0, self.lines.length)
        first: u64 = ABSENT if second == ABSENT else self.last_number(0, second)
        if first == ABSENT:
            self.refuse(b"bad-header")
        name: u64 = 0
        callers: u64 = NO_CALLERS
        if self.lines.at(0) == ord("["):
            callers = self.read_context(first, cython.address(name))
        else:
            name = self.name(0, first)
        row: u64 = self.builder.child(TOP, callers, name)
        node: NodeRow = self.builder.node(row)
        total: u64 = self.lines.integer(first + 1, second, 10)
        head: u64 = self.lines.integer(second + 1, self.lines.length, 10)
        add_to(cython.address(node.total), total, 1, node)
        add_to(cython.address(node.head), head, 1, node)
        if self.vtable_lines.size:
            self.vtable_lines.clear()
        self.stack.size = 0
        return self.stack.push(row)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_context(self, stop: u64, leaf: cython.pointer[u64]) -> u64:
        """Read `[main:3 @ leaf]` from `0:stop`. Set `leaf`, and return its callers' frame."""
        if stop < 3 or self.lines.at(0) != ord("[") or self.lines.at(stop - 1) != ord("]"):
            self.refuse(b"bad-context")
        self.contexts = True
        callers: u64 = NO_CALLERS
        start: u64 = 1
        index: u64
        for index in range(2, stop - 1):
            if index > start and self.lines.at(index) == ord(" ") and self.has(index, b" @ "):
                colon: u64 = self.frame_colon(start, index)
                location: u64 = self.call_site(colon + 1, index) if colon < index else 0
                callers = frame_in(self.builder.frames, callers, self.name(start, colon), location)
                start = index + 3
        if start >= stop - 1:
            self.refuse(b"bad-context")
        leaf[0] = self.name(start, self.frame_colon(start, stop - 1))
        return callers

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def frame_colon(self, start: u64, stop: u64) -> u64:
        """The colon before a frame's location, or `stop` if it has none."""
        colon: u64 = stop - 1
        while colon > start and self.lines.at(colon) != ord(":"):
            colon -= 1
        digits: u64 = colon + 2 if self.lines.at(colon + 1) == ord("-") else colon + 1
        located: cython.bint = start < colon and digits < stop == self.after_location(digits)
        return colon if located else stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def call_site(self, start: u64, stop: u64) -> u64:
        """A call above its function's first line has a negative offset, kept in 32 bits."""
        if self.lines.at(start) != ord("-"):
            return self.location(start, stop)
        location: u64 = self.location(start + 1, stop)
        return location_at((0 - line_of(location)) & U32_MAX, location & U32_MAX)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_inlinee(self, parent: u64, location: u64, start: u64) -> cython.int:
        colon: u64 = self.last_number(start, self.lines.length)
        if colon == ABSENT:
            self.refuse(b"bad-line")
        if not self.lines.indent:
            self.refuse(b"no-indent")
        if not self.builder.hashed and self.lines.after_digits(start) > start:
            self.refuse(b"numeric-name" if self.lines.after_digits(start) == colon else b"bad-line")
        if self.stack.size > MAX_DEPTH:
            self.refuse(b"too-deep")
        row: u64 = self.builder.child(parent, location, self.name(start, colon))
        node: NodeRow = self.builder.node(row)
        total: u64 = self.lines.integer(colon + 1, self.lines.length, 10)
        add_to(cython.address(node.total), total, 1, node)
        return self.stack.push(row)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_list(self, node: u64, location: u64, start: u64, vtables: cython.bint) -> cython.int:
        """Read ` NAME:COUNT` to the end of the line. A name may hold spaces and colons."""
        if start == self.lines.length:
            return 0
        self.listed.clear()
        self.counts.size = 0
        entry: u64
        while start < self.lines.length:
            start = self.after_spaces(start)
            colon: u64 = self.next_count(start)
            stop: u64 = self.lines.after_digits(colon + 1)
            entry = self.listed.intern(self.name(start, colon), 0)
            self.counts.grow_to(entry + 1, 0)
            self.counts.put(entry, self.lines.integer(colon + 1, stop, 10))
            start = stop
        for entry in range(self.counts.size):
            name: u64 = self.listed.first(entry)
            if vtables:
                self.builder.add_vtable(node, location, name, self.counts.at(entry), 1)
            else:
                self.builder.add_target(node, location, name, self.counts.at(entry), 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def next_count(self, start: u64) -> u64:
        """The first colon after `start` that a whole number follows."""
        colon: u64
        for colon in range(start + 1, self.lines.length):
            if self.lines.at(colon) == ord(":"):
                stop: u64 = self.lines.after_digits(colon + 1)
                if stop > colon + 1 and self.ends_word(stop):
                    return colon
        return self.refuse(b"bad-line")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_metadata(self, node: NodeRow) -> cython.int:
        if self.has(0, b"!CFGChecksum:"):
            node.checksum = self.number_from(strlen(b"!CFGChecksum:"))
            self.probes |= node.checksum != 0 and self.stack.size == 1
        elif self.has(0, b"!Attributes:"):
            node.attributes = self.number_from(strlen(b"!Attributes:"))
            if node.attributes > U32_MAX:
                self.refuse(b"number-too-large")
        elif not (self.has(0, b"!Flat") and self.lines.length == strlen(b"!Flat")):
            self.refuse(b"bad-metadata")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def name(self, start: u64, stop: u64) -> u64:
        if not self.builder.hashed:
            return self.cache.intern(self.lines.text + start, stop - start)
        if self.lines.after_digits(start) != stop:
            self.refuse(b"not-a-hash")
        return self.cache.intern_hash(self.lines.integer(start, stop, 10))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def location(self, start: u64, stop: u64) -> u64:
        dot: u64 = self.lines.after_digits(start)
        line: u64 = self.lines.integer(start, dot, 10)
        discriminator: u64 = self.lines.integer(dot + 1, stop, 10) if dot < stop else 0
        if line > U32_MAX:
            fail(b"line-too-large", self.lines.number, line)
        if discriminator > U32_MAX:
            fail(b"discriminator-too-large", self.lines.number, discriminator)
        return location_at(line, discriminator)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def number_from(self, start: u64) -> u64:
        return self.lines.integer(self.after_spaces(start), self.lines.length, 10)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def last_number(self, start: u64, stop: u64) -> u64:
        """The colon of the `:DIGITS` that ends `start:stop`, or ABSENT."""
        index: u64 = stop
        while index > start and ord("0") <= self.lines.at(index - 1) <= ord("9"):
            index -= 1
        if start < index < stop and self.lines.at(index - 1) == ord(":"):
            return index - 1
        return ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def after_location(self, start: u64) -> u64:
        stop: u64 = self.lines.after_digits(start)
        if stop > start and self.lines.at(stop) == ord("."):
            fraction: u64 = self.lines.after_digits(stop + 1)
            return fraction if fraction > stop + 1 else stop
        return stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def after_spaces(self, index: u64) -> u64:
        while self.lines.at(index) in b" \t":
            index += 1
        return index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def ends_word(self, index: u64) -> cython.bint:
        return index == self.lines.length or self.lines.at(index) in b" \t"

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def has(self, start: u64, text: cython.p_const_char) -> cython.bint:
        length: u64 = strlen(text)
        return start + length <= self.lines.length and not memcmp(
            self.lines.text + start, text, length
        )
