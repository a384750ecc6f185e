"""Gives each byte of a C, C++ or Rust source its syntax colour.

The colours only help the eye, so this knows comments, literals and keywords, and no grammar.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp, memset
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor

from profdata._base.hints import Iterable
from profdata._native.column import filled

# A colour is the letter of its class in the style sheet. Plain text has 0.
KEYWORD = cython.declare(u8, ord("k"))
STRING = cython.declare(u8, ord("s"))
COMMENT = cython.declare(u8, ord("c"))
NUMBER = cython.declare(u8, ord("n"))
DIRECTIVE = cython.declare(u8, ord("d"))
CALL = cython.declare(u8, ord("f"))

# What each byte can be part of. 0 is for white space and operators.
IN_WORD = cython.declare(u8, 1)
STARTS_OTHER = cython.declare(u8, 2)
KINDS = cython.declare(u8[256])
for _code in range(256):
    if _code > 127 or chr(_code).isalnum() or chr(_code) == "_":
        KINDS[_code] = IN_WORD
    elif chr(_code) in "/\"'#":
        KINDS[_code] = STARTS_OTHER

SLOTS = cython.declare(u64, 1021)
# C++ allows a raw string's delimiter 16 characters.
LONGEST_DELIMITER = cython.declare(u64, 16)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_digit(byte: u8) -> cython.bint:
    return ord("0") <= byte <= ord("9")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_in_word(byte: u8) -> cython.bint:
    return KINDS[byte] == IN_WORD


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def word_hash(word: Bytes, length: u64) -> u64:
    """Never 0, which marks a free slot. Two words with one hash would only share a colour."""
    hashed: u64 = 0
    index: u64
    for index in range(length):
        hashed = hashed * 257 + word[index]
    return hashed << 1 | 1


@cython.final
@cython.cclass
class Language:
    """The keywords of a language, and whether its literals and comments are Rust's or C's."""

    slots: Column
    is_rust: cython.bint

    def __init__(self, keywords: Iterable[bytes], is_rust: cython.bint) -> None:
        self.slots = filled(SLOTS, 0)
        self.is_rust = is_rust
        keyword: bytes
        for keyword in keywords:
            hashed: u64 = word_hash(keyword, len(keyword))
            self.slots.put(self.slot_of(hashed), hashed)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def slot_of(self, hashed: u64) -> u64:
        slot: u64 = hashed % SLOTS
        while self.slots.items[slot] and self.slots.items[slot] != hashed:
            slot = (slot + 1) % SLOTS
        return slot

    def colours(self, content: bytes) -> Buffer:
        """A colour for each byte of the content."""
        scanner: Scanner = Scanner(content, self)
        colours: Buffer = Buffer()
        colours.put_repeated(0, len(content))
        target: cython.pointer[u8] = colours.data
        with cython.nogil:
            while scanner.skip_plain():
                start: u64 = scanner.offset
                colour: u8 = scanner.read_token()
                scanner.offset = min(scanner.offset, scanner.size)
                if colour:
                    memset(target + start, colour, scanner.offset - start)
        return colours


@cython.final
@cython.cclass
class Scanner:
    """Each `skip_` method starts on the first byte of its token, and stops after the last."""

    held: Cursor
    language: Language
    text: Bytes
    size: u64
    offset: u64

    def __init__(self, content: bytes, language: Language) -> None:
        self.held = Cursor(content)
        self.language = language
        self.text = self.held.data
        self.size = self.held.end

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def peek(self, ahead: u64) -> u8:
        return self.text[self.offset + ahead] if self.offset + ahead < self.size else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_plain(self) -> cython.bint:
        """Go to the next byte that may start a token with a colour. False at the end."""
        offset: u64 = self.offset
        while offset < self.size and not KINDS[self.text[offset]]:
            offset += 1
        self.offset = offset
        return offset < self.size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read_token(self) -> u8:
        byte: u8 = self.peek(0)
        if is_digit(byte):
            self.skip_number()
            return NUMBER
        if is_in_word(byte):
            return self.read_word()
        if byte == ord("/") and self.peek(1) in b"/*":
            self.skip_comment()
            return COMMENT
        if byte == ord('"') or (byte == ord("'") and not self.is_lifetime()):
            self.skip_quoted()
            return STRING
        self.offset += 1
        if byte != ord("#"):
            return 0
        while self.peek(0) in b" ![":
            self.offset += 1
        self.skip_word()
        return DIRECTIVE

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read_word(self) -> u8:
        start: u64 = self.offset
        self.skip_word()
        length: u64 = self.offset - start
        prefix: u8 = ord("r") if self.language.is_rust else ord("R")
        if length <= 3 and self.text[self.offset - 1] == prefix and self.skip_raw_string():
            return STRING
        if self.language.slots.items[self.language.slot_of(word_hash(self.text + start, length))]:
            return KEYWORD
        if self.language.is_rust and self.peek(0) == ord("!") and self.peek(1) != ord("="):
            self.offset += 1
            return DIRECTIVE
        return CALL if self.peek(0) == ord("(") else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_word(self) -> cython.void:
        offset: u64 = self.offset
        while offset < self.size and is_in_word(self.text[offset]):
            offset += 1
        self.offset = offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_number(self) -> cython.void:
        self.skip_word()
        while self.peek(0) in b".'" and is_digit(self.peek(1)):
            self.offset += 1
            self.skip_word()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_comment(self) -> cython.void:
        if self.peek(1) == ord("/"):
            while self.offset < self.size and self.peek(0) != ord("\n"):
                self.offset += 1
            return
        depth: u64 = 1
        self.offset += 2
        while depth and self.offset < self.size:
            if self.peek(0) == ord("*") and self.peek(1) == ord("/"):
                depth -= 1
                self.offset += 1
            elif self.language.is_rust and self.peek(0) == ord("/") and self.peek(1) == ord("*"):
                depth += 1
                self.offset += 1
            self.offset += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_lifetime(self) -> cython.bint:
        """Whether the quote here begins a Rust lifetime, such as `'a`, and not a character."""
        is_plain: cython.bint = is_in_word(self.peek(1)) and self.peek(1) < 128
        return self.language.is_rust and is_plain and self.peek(2) != ord("'")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_quoted(self) -> cython.void:
        quote: u8 = self.peek(0)
        spans_lines: cython.bint = self.language.is_rust and quote == ord('"')
        self.offset += 1
        while self.offset < self.size and self.peek(0) != quote:
            if self.peek(0) == ord("\n") and not spans_lines:
                return
            if self.peek(0) == ord("\\"):
                self.offset += 2 if self.peek(1) == ord("\r") and self.peek(2) == ord("\n") else 1
            self.offset += 1
        self.offset += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def skip_raw_string(self) -> cython.bint:
        """After the prefix of `r#"text"#` or `R"x(text)x"`. False, without moving, if none is."""
        delimiter: Bytes = self.text + self.offset
        length: u64 = 0
        closing: u8 = ord('"')
        if self.language.is_rust:
            while self.peek(length) == ord("#"):
                length += 1
            if self.peek(length) != ord('"'):
                return False
        else:
            while length <= LONGEST_DELIMITER and self.peek(length + 1) != ord("("):
                length += 1
            if self.peek(0) != ord('"') or length > LONGEST_DELIMITER:
                return False
            delimiter += 1
            closing = ord(")")
        self.offset += length + 1
        while self.offset + length < self.size and not (
            self.peek(0) == closing and not memcmp(self.text + self.offset + 1, delimiter, length)
        ):
            self.offset += 1
        self.offset += length + (1 if self.language.is_rust else 2)
        return True
