"""Writes lines of source as HTML, with their counts, missed regions and branches.

The classes are those of `html/assets/style.css`. Every byte of a source passes through
`put_escaped_text`, so that it stays text.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr, memcmp, memset
from cython.cimports.profdata._coverage.kernels.functions import Function, Functions
from cython.cimports.profdata._coverage.kernels.html_text import (
    SourceText,
    continues_character,
    put_escaped_text,
    put_short_count,
)
from cython.cimports.profdata._coverage.kernels.mappings import column_of, line_of
from cython.cimports.profdata._coverage.kernels.report_places import ROW_WORDS, Places
from cython.cimports.profdata._coverage.kernels.segments import HAS_COUNT, IS_ENTRY, IS_GAP, Sweep
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, u8, u64
from cython.cimports.profdata._native.column import Column, Words

from profdata._base.hints import Any
from profdata._coverage.kernels.report_text import condition_starts

# The style sheet takes a chunk that is not on screen to be this many lines high.
CHUNK_LINES = cython.declare(u64, 100)


@cython.final
@cython.cclass
class Walk:
    """Goes once through an ascending column, to find the rows of ascending keys."""

    keys: Column
    row: u64

    def __init__(self, keys: Column) -> None:
        self.keys = keys

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def next_from(self, key: u64) -> u64:
        """Stop at the first row whose key is not below this one. Its key, or ABSENT."""
        while self.row < self.keys.size and self.keys.items[self.row] < key:
            self.row += 1
        return self.keys.items[self.row] if self.row < self.keys.size else ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def finds(self, key: u64) -> cython.bint:
        return self.next_from(key) == key


@cython.final
@cython.cclass
class Listing:
    """One view of a source: the whole file, an instantiation, or the expansion of a macro.

    `view` is a `View` of `html/listing.py`, and `style` a `Style` of `html/style.py`.
    """

    source: SourceText
    out: Buffer
    first: u64
    last: u64
    anchor: bytes
    anchor_text: cython.p_const_char
    has_anchors: cython.bint
    shows_shares: cython.bint
    largest_count: u64

    lines: Walk
    counts: Column
    test_sets: Column
    set_sizes: Column
    changed: Walk
    undecided: Walk
    inset_lines: Walk
    inset_ends: Column
    insets: Buffer

    segments: Walk
    segment_counts: Column
    segment_flags: Column
    # From the offset `origin` on, 1 for each byte of a region that never ran.
    missed: Buffer
    origin: u64

    sides: Walk
    conditions: Walk
    columns: Column
    end_lines: Column
    end_columns: Column
    within: Column
    side_numbers: Column
    taken: Column

    def __init__(self, source: SourceText, view: Any, style: Any) -> None:
        self.source, self.out, self.missed = source, Buffer(), Buffer()
        self.first, self.last = max(view.first, 1), min(view.last, U32_MAX)
        self.anchor = view.anchor.encode()
        self.anchor_text = self.anchor
        self.has_anchors = bool(self.anchor)
        self.shows_shares = style.shows_shares
        self.largest_count = 1 if style.binary_counts else 2**64 - 1
        self.lines, self.counts = Walk(view.lines.numbers), view.lines.counts
        self.test_sets, self.set_sizes = view.test_sets, view.set_sizes
        self.changed, self.undecided = Walk(view.changed), Walk(view.undecided)
        self.inset_lines = Walk(Column())
        self.inset_ends, self.insets = Column([0]), Buffer()
        for line, inset in view.insets:
            self.inset_lines.keys.push(line)
            self.insets.write(inset)
            self.inset_ends.push(self.insets.size)
        places, self.segment_counts, self.segment_flags = view.segments
        self.segments = Walk(places)
        lines, self.columns, self.end_lines, self.end_columns = view.branches[:4]
        self.within, self.side_numbers, self.taken = view.branches[4:]
        self.sides, self.conditions = Walk(lines), Walk(condition_starts(view.branches))

    def html(self) -> memoryview:
        """Call it once."""
        with cython.nogil:
            self.put_rows()
        return self.out.view()

    def html_of_each(
        self, functions: Functions, numbers: Column, with_branches: cython.bint
    ) -> list[memoryview]:
        """In place of `html`: the body of each function, with its own counts, and no insets.

        A file can have thousands. One call for each would hold the GIL for most of the time.
        """
        sweep: Sweep = Sweep()
        places: Places = Places(wants_regions=False)
        self.segments = Walk(sweep.places)
        self.segment_counts, self.segment_flags = sweep.counts, sweep.flags
        self.lines, self.sides, self.conditions = Walk(Column()), Walk(Column()), Walk(Column())
        self.counts, self.columns, self.end_lines = Column(), Column(), Column()
        self.end_columns, self.within = Column(), Column()
        self.side_numbers, self.taken = Column(), Column()
        function = cython.declare(Function)
        ends: Column = Column([0])
        index: u64
        with cython.nogil:
            for index in range(numbers.size):
                functions.get(numbers.at(index), cython.address(function))
                self.take_lines(cython.address(function), sweep)
                places.side_rows.size = 0
                if with_branches:
                    places.add_tree(cython.address(function), function.record.main_id)
                    places.finish()
                self.take_sides(places.side_rows)
                self.put_rows()
                ends.push(self.out.size)
        whole = self.out.view()
        return [whole[ends.at(index) : ends.at(index + 1)] for index in range(numbers.size)]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take_lines(self, function: cython.pointer[Function], sweep: Sweep) -> cython.int:
        sweep.clear()
        sweep.gather(function, function.record.main_id, True)
        self.first, self.last = max(line_of(function.record.start), 1), line_of(function.record.end)
        sweep.run()
        self.segments.row = self.lines.row = self.lines.keys.size = self.counts.size = 0
        return sweep.put_lines(self.lines.keys, self.counts, False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take_sides(self, rows: Column) -> cython.int:
        self.sides.row = self.sides.keys.size = self.conditions.row = self.conditions.keys.size = 0
        self.columns.size = self.end_lines.size = self.end_columns.size = self.within.size = 0
        self.side_numbers.size = self.taken.size = 0
        index: u64
        for index in range(rows.size // ROW_WORDS):
            row: Words = rows.span(index * ROW_WORDS, ROW_WORDS)
            # The first three words tell one condition from another.
            if not index or memcmp(row, row - ROW_WORDS, 3 * 8):
                self.conditions.keys.push(index)
            self.sides.keys.push(line_of(row[0]))
            self.columns.push(column_of(row[0]))
            self.end_lines.push(line_of(row[1]))
            self.end_columns.push(column_of(row[1]))
            self.within.push(row[2])
            self.side_numbers.push(row[3])
            self.taken.push(row[4])
        return self.conditions.keys.push(self.taken.size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_rows(self) -> cython.int:
        """Past the end of the source, only lines that have a count are listed."""
        written: u64 = 0
        line: u64 = self.first
        self.find_missed_bytes()
        while True:
            if line > self.source.line_count:
                line = self.lines.next_from(line)
            if line > self.last:
                break
            if self.has_anchors and written % CHUNK_LINES == 0:
                if written:
                    self.out.put_text(b"</div>")
                self.out.put_text(b'<div class="chunk">\n')
            self.put_row(line)
            while self.inset_lines.next_from(0) <= line:
                self.put_next_inset()
            written += 1
            line += 1
        if self.has_anchors and written:
            self.out.put_text(b"</div>")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_next_inset(self) -> cython.int:
        start: u64 = self.inset_ends.at(self.inset_lines.row)
        size: u64 = self.inset_ends.at(self.inset_lines.row + 1) - start
        self.inset_lines.row += 1
        return self.out.put_bytes(self.insets.span(start, size), size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offset_of_place(self, place: u64) -> u64:
        return self.source.offset_of(place >> 32, place & U32_MAX)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find_missed_bytes(self) -> cython.int:
        self.origin = self.source.offset_of(self.first, 1)
        end: u64 = max(self.source.offset_of(self.last + 1, 1), self.origin)
        # The byte after the last line is looked at too.
        self.missed.size = 0
        self.missed.put_repeated(0, end - self.origin + 1)
        index: u64
        for index in range(1, self.segments.keys.size):
            flags: u64 = self.segment_flags.at(index - 1)
            if flags & (HAS_COUNT | IS_GAP) == HAS_COUNT and not self.segment_counts.at(index - 1):
                start: u64 = self.offset_of_place(self.segments.keys.at(index - 1))
                stop: u64 = min(self.offset_of_place(self.segments.keys.at(index)), end)
                start = max(start, self.origin)
                if start < stop:
                    memset(self.missed.span(start - self.origin, stop - start), 1, stop - start)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def keep_telling_marks(self, start: u64, stop: u64) -> cython.int:
        """Unmark the white space around each missed stretch of a line. 1 if any stretch is left.

        The brace that opens or closes a missed block goes too, since the block's own lines say so.
        """
        missed: cython.pointer[u8] = self.missed.span(start - self.origin, stop - start + 1)
        text: Bytes = self.source.held.data + start
        size: u64 = stop - start
        if not memchr(missed, 1, size):
            return 0
        any_left: cython.int = 0
        end: u64 = 0
        while end < size:
            begin: u64 = end
            is_code: cython.bint = False
            while end < size and missed[end]:
                is_code |= text[end] not in b" \t{};"
                end += 1
            goes_on: cython.bint = missed[end] or (
                begin == 0 and start > self.origin and self.missed.data[start - self.origin - 1]
            )
            last: u64 = end
            while begin < last and (text[begin] in b" \t" or (goes_on and not is_code)):
                missed[begin] = 0
                begin += 1
            while begin < last and text[last - 1] in b" \t":
                last -= 1
                missed[last] = 0
            any_left |= begin < last
            end += 1
        return any_left

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_row(self, line: u64) -> cython.int:
        start: u64 = self.source.offset_of(line, 1)
        stop: u64 = self.source.line_end(line)
        has_count: cython.bint = self.lines.finds(line)
        count: u64 = self.counts.at(self.lines.row) if has_count else 0
        has_marks: cython.bint = count and self.keep_telling_marks(start, stop)
        self.sides.next_from(line)
        first_side: u64 = self.sides.row
        self.sides.next_from(line + 1)
        sides: u64 = self.sides.row - first_side
        taken: u64 = 0
        row: u64
        for row in range(first_side, first_side + sides):
            taken += self.taken.at(row) != 0

        self.out.put_text(b'<div class="l')
        if count and (has_marks or taken < sides or self.undecided.finds(line)):
            self.out.put_text(b" part")
        elif count:
            self.out.put_text(b" hit")
        elif has_count:
            self.out.put_text(b" miss")
        if self.changed.finds(line):
            self.out.put_text(b" changed")
        self.put_number(line)
        if has_count:
            self.put_line_count(count)
        if sides:
            self.out.put_text(b'<button class="taken" tabindex="-1" title="Branches taken">')
            self.out.put_decimal(taken)
            self.out.put_byte(ord("/"))
            self.out.put_decimal(sides)
            self.out.put_text(b"</button>")
        self.put_code(line, start, stop, count, has_marks)
        if count and self.test_sets.size:
            self.put_tests(self.test_sets.at(self.lines.row))
        if sides:
            self.put_conditions(first_side, first_side + sides)
        return self.out.put_text(b"</div>\n")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_number(self, line: u64) -> cython.int:
        """The rest of the row's opening tag, and the line's number as a link to the row."""
        if self.has_anchors:
            self.out.put_text(b'" id="')
            self.out.put_text(self.anchor_text)
            self.out.put_decimal(line)
            self.out.put_text(b'"><a tabindex="-1" href="#')
            self.out.put_text(self.anchor_text)
            self.out.put_decimal(line)
            self.out.put_text(b'">')
        else:
            self.out.put_text(b'"><a>')
        self.out.put_decimal(line)
        return self.out.put_text(b"</a>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_count(self, count: u64) -> cython.int:
        return put_short_count(self.out, min(count, self.largest_count))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_line_count(self, count: u64) -> cython.int:
        if min(count, self.largest_count) < 1000:
            self.out.put_text(b"<b>")
        else:
            self.out.put_text(b'<b title="')
            self.out.put_decimal(count)
            self.out.put_text(b'">')
        self.put_count(count)
        return self.out.put_text(b"</b>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_tests(self, test_set: u64) -> cython.int:
        size: u64 = self.set_sizes.at(test_set)
        if not size:
            return 0
        self.out.put_text(b'<button class="who" tabindex="-1" data-set="')
        self.out.put_decimal(test_set)
        self.out.put_text(b'">')
        self.out.put_decimal(size)
        self.out.put_text(b" test")
        if size > 1:
            self.out.put_byte(ord("s"))
        return self.out.put_text(b"</button>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def next_region(self, place: u64, line_count: u64) -> u64:
        """From this place on in its line, where a region with another count starts, or ABSENT."""
        found: u64 = self.segments.next_from(place)
        while found >> 32 == place >> 32 and found != ABSENT:
            flags: u64 = self.segment_flags.items[self.segments.row]
            count: u64 = self.segment_counts.items[self.segments.row]
            if flags == HAS_COUNT | IS_ENTRY and count != line_count:
                return self.offset_of_place(found)
            found = self.segments.next_from(found + 1)
        return ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_code(
        self, line: u64, start: u64, stop: u64, count: u64, has_marks: cython.bint
    ) -> cython.int:
        text: Bytes = self.source.held.data
        colours: Bytes = self.source.colours.data
        if start == 0 and stop >= 3 and not memcmp(text, b"\xef\xbb\xbf", 3):
            start = 3
        colour: u8 = 0
        is_marked: cython.bint = False
        self.segment_flags.span(0, self.segments.keys.size)
        self.segment_counts.span(0, self.segments.keys.size)
        region: u64 = self.next_region(line << 32, count)
        self.out.put_text(b"<code>")
        offset: u64 = start
        while offset < stop:
            marks: cython.bint = has_marks and self.missed.data[offset - self.origin]
            if (
                colours[offset] != colour or marks != is_marked or offset >= region
            ) and not continues_character(text[offset]):
                self.close_tags(colour, is_marked and not marks)
                if offset >= region:
                    self.out.put_text(b'<i data-n="')
                    self.put_count(self.segment_counts.at(self.segments.row))
                    self.out.put_text(b'"></i>')
                    region = self.next_region(self.segments.keys.at(self.segments.row) + 1, count)
                if marks and not is_marked:
                    self.out.put_text(b"<mark>")
                colour, is_marked = colours[offset], marks
                if colour:
                    self.out.put_text(b'<span class="')
                    self.out.put_byte(colour)
                    self.out.put_text(b'">')
            # Without marks, no tag comes before the colour changes or a region starts.
            end: u64 = offset + 1
            limit: u64 = 0 if has_marks else min(stop, region)
            while end < limit and colours[end] == colour:
                end += 1
            put_escaped_text(self.out, text + offset, end - offset)
            offset = end
        self.close_tags(colour, is_marked)
        return self.out.put_text(b"</code>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def close_tags(self, colour: u8, ends_mark: cython.bint) -> cython.int:
        if colour:
            self.out.put_text(b"</span>")
        if ends_mark:
            self.out.put_text(b"</mark>")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_conditions(self, first_side: u64, end: u64) -> cython.int:
        self.out.put_text(b'<ul class="sides">')
        # The conditions that one use of a macro brings are numbered.
        number: u64 = 0
        start: u64 = self.conditions.next_from(first_side)
        while start < end:
            stop: u64 = self.conditions.next_from(start + 1)
            if start == first_side or self.columns.at(start) != self.columns.at(start - 1):
                number = 0
            number += self.within.at(start) != 0
            self.put_condition(start, stop, number)
            start = stop
        return self.out.put_text(b"</ul>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_condition(self, start: u64, stop: u64, number: u64) -> cython.int:
        total: cython.double = 0
        has_gap: cython.bint = False
        row: u64
        for row in range(start, stop):
            total += self.taken.at(row)
            has_gap |= not self.taken.at(row)
        if has_gap:
            self.out.put_text(b'<li class="gap">')
        else:
            self.out.put_text(b"<li>")
        if self.columns.at(start):
            self.source.put_excerpt(
                self.out,
                self.source.offset_of(self.sides.keys.at(start), self.columns.at(start)),
                self.source.offset_of(self.end_lines.at(start), self.end_columns.at(start)),
            )
            if number and self.within.at(start):
                self.out.put_text(b" #")
                self.out.put_decimal(number)
        for row in range(start, stop):
            self.put_side(row, total)
        return self.out.put_text(b"</li>")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_side(self, row: u64, total: cython.double) -> cython.int:
        """The side is `true` or `false`, or has a number if it comes from lcov."""
        count: u64 = self.taken.at(row)
        if count:
            self.out.put_text(b' <span class="yes">')
        else:
            self.out.put_text(b' <span class="no">never ')
        if not self.columns.at(row):
            self.out.put_text(b"side ")
            self.out.put_decimal(self.side_numbers.at(row))
        elif self.side_numbers.at(row):
            self.out.put_text(b"false")
        else:
            self.out.put_text(b"true")
        if count and self.shows_shares:
            self.out.put_byte(ord(" "))
            self.out.put_decimal(cython.cast(u64, 100.0 * count / total + 0.5))
            self.out.put_byte(ord("%"))
        elif count:
            self.out.put_byte(ord(" "))
            self.put_count(count)
            self.out.put_text(b"&times;")
        return self.out.put_text(b"</span>")
