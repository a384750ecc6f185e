"""Writes the lines of a function table as stacks: folded text, or pprof's profile.proto."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex, mix
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._sample.kernels.table import line_of

from profdata._base.hints import Any, Sequence
from profdata._native.column import filled

# How many lines ahead of the loop memory is prefetched.
AHEAD = cython.declare(u64, 16)

# The fields of the message Profile.
SAMPLE_TYPE = cython.declare(u64, 1)
SAMPLE = cython.declare(u64, 2)
LOCATION = cython.declare(u64, 4)
FUNCTION = cython.declare(u64, 5)
STRING = cython.declare(u64, 6)
COMMENT = cython.declare(u64, 13)
DEFAULT_SAMPLE_TYPE = cython.declare(u64, 14)


@cython.final
@cython.cclass
class Folded:
    """Stacks that differ only in their call sites are one. Stack 0 is empty."""

    names: Names
    stacks: PairIndex
    chain: Column
    out: Buffer

    def __init__(self, names: Names) -> None:
        self.names = names
        self.stacks = PairIndex()
        self.chain = Column()
        self.out = Buffer()

    def write(self, table: Any) -> memoryview:
        """A stack whose sum passes 64 bits gets further lines, so that no count is lost."""
        parents: Column = table.tree.parent
        name_of: Column = table.tree.name
        nodes: Column = table.line_node
        counts: Column = table.line_count
        stack_of: Column = Column([0])
        sums: Column = filled(parents.size, 0)
        index: u64
        stack: u64
        with cython.nogil:
            self.stacks.make_room(parents.size)
            for index in range(1, parents.size):
                caller: u64 = stack_of.at(parents.at(index))
                stack_of.push(self.stacks.intern(caller, name_of.at(index)) + 1)
            for index in range(nodes.size):
                stack = stack_of.at(nodes.at(index))
                if counts.at(index) > MAX - sums.at(stack):
                    self.write_line(stack, sums.at(stack))
                    sums.put(stack, 0)
                sums.put(stack, sums.at(stack) + counts.at(index))
            for stack in range(sums.size):
                if sums.at(stack):
                    self.write_line(stack, sums.at(stack))
        return self.out.view()  # type: ignore[no-any-return]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_line(self, stack: u64, count: u64) -> cython.int:
        while stack:
            self.chain.push(self.stacks.second(stack - 1))
            stack = self.stacks.first(stack - 1)
        while self.chain.size:
            self.names.write(self.chain.at(self.chain.size - 1), self.out)
            self.chain.size -= 1
            self.out.put_byte(ord(";") if self.chain.size else ord(" "))
        self.out.put_decimal(count)
        return self.out.put_byte(ord("\n"))


@cython.cfunc
@cython.nogil
def put_number(out: Buffer, field: u64, value: u64) -> cython.int:
    out.put_byte(field << 3)
    return out.put_uleb(value)


@cython.cfunc
@cython.nogil
def put_block(out: Buffer, field: u64, content: Bytes, length: u64) -> cython.int:
    out.put_byte(field << 3 | 2)
    out.put_uleb(length)
    return out.put_bytes(content, length)


@cython.cfunc
@cython.nogil
def move_message(out: Buffer, field: u64, message: Buffer) -> cython.int:
    put_block(out, field, message.data, message.size)
    message.size = 0
    return 0


@cython.final
@cython.cclass
class Pprof:
    """Every frame is a location of its own. Only the functions that have samples are listed.

    Functions and locations are numbered from 1 in the order in which they are listed, because
    Parca takes an id for a place in the list.
    """

    parents: Column
    sites: Column
    name_of: Column
    names: Names
    respell: object
    files: Names
    # The files that are among the strings so far, and the number of each one's string.
    listed_files: Names
    file_strings: Column
    # Zero until the name or the node is first used.
    function_of: Column
    call_of: Column
    function_count: u64
    string_count: u64
    # The name and the line of each location.
    listed: PairIndex
    strings: Buffer
    functions: Buffer
    locations: Buffer
    message: Buffer
    inner: Buffer

    def __init__(self, tree: Any, names: Names, files: Names, respell: Any) -> None:
        """`respell` gives the name to show; that in `names` is the system's.

        Under the number of each name, `files` has its source file if that is known, else the name.
        """
        self.parents = tree.parent
        self.sites = tree.site
        self.name_of = tree.name
        self.names = names
        self.respell = respell
        self.function_of = filled(names.index.size, 0)
        self.call_of = filled(self.parents.size, 0)
        self.files, self.listed_files, self.file_strings = files, Names(), Column()
        self.listed = PairIndex()
        self.strings, self.functions, self.locations = Buffer(), Buffer(), Buffer()
        self.message, self.inner = Buffer(), Buffer()
        self.add_string(b"", 0)

    def write(
        self,
        table: Any,
        measures: Sequence[tuple[bytes, bytes, Column]],
        comments: Sequence[bytes],
        shift: u64,
    ) -> list[memoryview]:
        """The parts of the message. Each count loses its last `shift` bits.

        There are one or two measures: a name, a unit, and a count for each line of the table.
        Of two, that with the table's own counts is the one that viewers open first.
        """
        header: Buffer = Buffer()
        measure: bytes
        unit: bytes
        default: u64 = 0
        for measure, unit, counts in measures:
            name: u64 = self.add_string(measure, len(measure))
            put_number(self.message, 1, name)
            put_number(self.message, 2, self.add_string(unit, len(unit)))
            move_message(header, SAMPLE_TYPE, self.message)
            if len(measures) > 1 and counts == table.line_count:
                default = name
        if default:
            put_number(header, DEFAULT_SAMPLE_TYPE, default)
        comment: bytes
        for comment in comments:
            put_number(header, COMMENT, self.add_string(comment, len(comment)))
        second = measures[1][2] if len(measures) > 1 else Column()
        samples = self.samples(table.line_node, table.line_location, measures[0][2], second, shift)
        parts = (header, samples, self.locations, self.functions, self.strings)
        return [part.view() for part in parts]

    @cython.cfunc
    def samples(
        self, nodes: Column, locations: Column, counts: Column, second_counts: Column, shift: u64
    ) -> Buffer:
        """Counts on one line that differ only in their discriminators are one sample."""
        out: Buffer = Buffer()
        callers: Buffer = Buffer()
        node: u64 = 0
        count: u64 = 0
        second_count: u64 = 0
        index: u64
        for index in range(nodes.size):
            ahead: u64 = min(index + AHEAD, nodes.size - 1)
            key: u64 = mix(self.name_of.at(nodes.at(ahead)), line_of(locations.at(ahead)))
            prefetch(self.listed.slots.items + (key & self.listed.mask))
            if nodes.at(index) != node:
                node = nodes.at(index)
                self.list_callers(node, callers)
            line: u64 = line_of(locations.at(index))
            count += counts.at(index) >> shift
            if second_counts.size:
                second_count += second_counts.at(index) >> shift
            if (
                index + 1 < nodes.size
                and nodes.at(index + 1) == node
                and line_of(locations.at(index + 1)) == line
            ):
                continue
            leaf: u64 = self.location(self.name_of.at(node), line)
            self.inner.put_uleb(leaf)
            self.inner.put_bytes(callers.data, callers.size)
            move_message(self.message, 1, self.inner)
            put_number(self.message, 2, count)
            if second_counts.size:
                put_number(self.message, 2, second_count)
            move_message(out, SAMPLE, self.message)
            count = second_count = 0
        return out

    @cython.cfunc
    def list_callers(self, node: u64, out: Buffer) -> cython.int:
        out.size = 0
        while self.parents.at(node):
            caller: u64 = self.parents.at(node)
            if not self.call_of.at(node):
                line: u64 = line_of(self.sites.at(node))
                self.call_of.put(node, self.location(self.name_of.at(caller), line))
            out.put_uleb(self.call_of.at(node))
            node = caller
        return 0

    @cython.cfunc
    def location(self, name: u64, line: u64) -> u64:
        known: u64 = self.listed.size
        number: u64 = self.listed.intern(name, line) + 1
        if number > known:
            put_number(self.inner, 1, self.function(name))
            if line:
                put_number(self.inner, 2, line)
            put_number(self.message, 1, number)
            move_message(self.message, 4, self.inner)
            move_message(self.locations, LOCATION, self.message)
        return number

    @cython.cfunc
    def function(self, name: u64) -> u64:
        if self.function_of.at(name):
            return self.function_of.at(name)
        self.function_count += 1
        self.function_of.put(name, self.function_count)
        system: u64 = self.add_string(self.names.bytes_of(name), self.names.length_of(name))
        shown: u64 = system
        if self.respell is not None:
            spelling: bytes = self.respell(self.names[name])  # type: ignore[operator]
            shown = self.add_string(spelling, len(spelling))
        put_number(self.message, 1, self.function_count)
        put_number(self.message, 2, shown)
        put_number(self.message, 3, system)
        if self.files.length_of(name) != self.names.length_of(name):
            put_number(self.message, 4, self.file_string(name))
        move_message(self.functions, FUNCTION, self.message)
        return self.function_count

    @cython.cfunc
    def file_string(self, name: u64) -> u64:
        text: Bytes = self.files.bytes_of(name)
        file: u64 = self.listed_files.intern(text, self.files.length_of(name))
        if file == self.file_strings.size:
            self.file_strings.push(self.add_string(text, self.files.length_of(name)))
        return self.file_strings.at(file)

    @cython.cfunc
    def add_string(self, text: Bytes, length: u64) -> u64:
        put_block(self.strings, STRING, text, length)
        self.string_count += 1
        return self.string_count - 1
