"""Source text and counts as HTML. The two functions that run for every byte are in the `.pxd`."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._coverage.kernels.html_text import continues_character
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor

LONGEST_EXCERPT = cython.declare(u64, 60)


def put_escaped(out: Buffer, byte: u8) -> cython.int:
    """Append one byte of a source or a name, so that it stays text."""
    if byte == ord("<"):
        return out.put_text(b"&lt;")
    if byte == ord(">"):
        return out.put_text(b"&gt;")
    if byte == ord("&"):
        return out.put_text(b"&amp;")
    if byte >= ord(" ") or byte == ord("\t"):
        return out.put_byte(byte)
    # Unicode has a picture of each control character, from U+2400 on.
    out.put_text(b"\xe2\x90")
    return out.put_byte(0x80 + byte)


def put_short_count(out: Buffer, count: u64) -> cython.int:
    """Three digits, cut and not rounded, as in llvm-cov: `1.23M`."""
    if count < 1000:
        return out.put_decimal(count)
    dropped: u64 = 0
    while count >= 1000:
        count //= 10
        dropped += 1
    before_point: u64 = (dropped + 2) % 3 + 1
    out.put_byte(ord("0") + count // 100)
    if before_point == 1:
        out.put_byte(ord("."))
    out.put_byte(ord("0") + count // 10 % 10)
    if before_point == 2:
        out.put_byte(ord("."))
    out.put_byte(ord("0") + count % 10)
    units: cython.p_const_char = b" kMGTPE"
    return out.put_byte(units[(dropped + 2) // 3])


@cython.final
@cython.cclass
class SourceText:
    """A file's bytes, where its lines start, and a syntax colour for each byte."""

    def __init__(self, content: bytes, colours: Buffer) -> None:
        self.held = Cursor(content)
        self.colours = colours
        colours.span(0, self.held.end)
        self.starts = Column([0])
        text: Bytes = self.held.data
        offset: u64 = 0
        while offset < self.held.end:
            end: Bytes = cython.cast(Bytes, memchr(text + offset, 10, self.held.end - offset))
            offset = end + 1 - text if end else self.held.end
            self.starts.push(offset)
        self.line_count = self.starts.size - 1

    def line_end(self, line: u64) -> u64:
        """The offset of the line's ending, or of the text's end for a line that it lacks."""
        if line > self.line_count:
            return self.held.end
        end: u64 = self.starts.items[line]
        while end > self.starts.items[line - 1] and self.held.data[end - 1] in b"\r\n":
            end -= 1
        return end

    def offset_of(self, line: u64, column: u64) -> u64:
        """A place that the text lacks, because it has changed, becomes the nearest that it has."""
        if line > self.line_count or not line:
            return self.held.end if line else 0
        return min(self.starts.items[line - 1] + column - (column != 0), self.line_end(line))

    def put_excerpt(self, out: Buffer, start: u64, stop: u64) -> cython.int:
        """The text on one line, with each stretch of white space as one space, and cut if long."""
        written: u64 = 0
        offset: u64
        for offset in range(start, stop):
            byte: u8 = self.held.data[offset]
            if written >= LONGEST_EXCERPT and not continues_character(byte):
                return out.put_text(b"&hellip;")
            if byte > ord(" "):
                put_escaped(out, byte)
                written += 1
            elif offset > start and self.held.data[offset - 1] > ord(" "):
                out.put_byte(ord(" "))
                written += 1
        return 0

    def excerpt(self, line: u64, column: u64, end_line: u64, end_column: u64) -> bytes:
        """The text between two places as HTML, on one line and cut if long."""
        out: Buffer = Buffer()
        self.put_excerpt(out, self.offset_of(line, column), self.offset_of(end_line, end_column))
        return out.view().tobytes()
