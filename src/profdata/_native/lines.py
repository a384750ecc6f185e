"""Scans a text profile as people really save it: any line ending, blank lines, stray spaces."""

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._native.checks import MAX, Bytes, fail, u8, u64
from cython.cimports.profdata._native.cursor import Cursor


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_blank(byte: u8) -> cython.bint:
    return byte in b" \t\r"


@cython.final
@cython.cclass
class Lines:
    """Reads a text line by line, without blank lines and comments. It begins at the first line.

    The place of a fault is `number`, the current line's number in the file.
    """

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.number = 0
        self.advance()

    def advance(self) -> cython.int:
        """Go to the next line that is neither blank nor a `#` comment. Return 0 at the end."""
        while self.cursor.offset < self.cursor.end:
            rest: u64 = self.cursor.end - self.cursor.offset
            line: Bytes = self.cursor.span(self.cursor.offset, rest)
            newline: Bytes = cython.cast(Bytes, memchr(line, ord("\n"), rest))
            stop: u64 = newline - line if newline else rest
            self.cursor.read_bytes(min(stop + 1, rest))
            self.number += 1
            while stop and is_blank(line[stop - 1]):
                stop -= 1
            start: u64 = 0
            while start < stop and is_blank(line[start]):
                start += 1
            if start < stop and line[start] != ord("#"):
                if memchr(line, 0, stop):
                    fail(b"nul-in-text", self.number, 0)
                self.text = line + start
                self.length = stop - start
                self.indent = start
                return 1
        self.length = 0
        return 0

    def integer(self, start: u64, stop: u64, base: u64) -> u64:
        """The number that fills `start:stop` of the line."""
        if start >= stop or stop > self.length:
            fail(b"not-a-number", self.number, 0)
        value: u64 = 0
        index: u64
        for index in range(start, stop):
            byte: u8 = self.text[index]
            digit: u64 = base
            if ord("0") <= byte <= ord("9"):
                digit = byte - ord("0")
            elif ord("a") <= byte | 0x20 <= ord("f"):
                digit = (byte | 0x20) - ord("a") + 10
            if digit >= base:
                fail(b"not-a-number", self.number, 0)
            if value >> 59 and value > (MAX - digit) // base:
                fail(b"number-too-large", self.number, 0)
            value = value * base + digit
        return value

    @property
    def line(self) -> bytes:
        """The current line; empty after the last one."""
        return self.text[: self.length] if self.length else b""

    def take(self) -> bytes:
        """Return the current line, and go to the next."""
        line = self.line
        self.advance()
        return line
