"""A profile in the formats that viewers read. docs/diff-and-export.md says what each means."""

from __future__ import annotations

import struct
import zlib

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.functions import reduce
from profdata._base.hints import NamedTuple, Sequence
from profdata._base.text import printable, to_text
from profdata._base.workers import Workers
from profdata._compare.families import Model
from profdata._compare.function_table import MARKS, hottest_first
from profdata._compare.kernels.function_table import FunctionTable
from profdata._compare.kernels.stacks import Folded, Pprof
from profdata._core import family
from profdata._core.spelling import NOT_PLAIN_ASCII, Respell
from profdata._native.column import Column, counting
from profdata._native.names import Names
from profdata._native.rows import Field, Hexadecimal, Share, Text, Word, escaped, write_rows
from profdata._sample.model.profile import SampleModel

Parts = list[bytes | memoryview]

_EVERY_BYTE = bytes(range(256))
_LINE_SEPARATORS = {0x2028: "\\u2028", 0x2029: "\\u2029"}
# A spreadsheet evaluates what begins so, or skips the blank first. The apostrophe is our own mark.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", " ", "'")
# Spreadsheets in many countries split on semicolons.
_NEEDS_QUOTES = ',";\t\r\n'
# A static function's name starts with its file: `lib/a.c;name`, or with a colon before LLVM 18.
# Objective-C methods and demangled names have colons too, but none after a file's extension.
_FILE_OF_NAME = optional.pattern(rb"([^;]+);|([^\[(]*?\.[\w+]+):(?!:)")
_PPROF_BITS = 63
# RFC 1952: the same on every system, with no time and no name.
_GZIP_HEADER = bytes.fromhex("1f8b 08 00 00000000 04 03")
_LAST_DEFLATE_BLOCK = b"\3\0"
_BYTES_DEFLATED_TOGETHER = 1 << 20


def as_unicode(names: Names) -> Names:
    """The names under the same numbers, with `\\xNN` for each byte that is not UTF-8."""
    valid: Names = escaped(names, bytes(range(0x80, 0x100)), _unicode, b"")
    return valid


class Measure(NamedTuple):
    """One of the sample types of a pprof file."""

    name: bytes
    unit: bytes
    counts: Column
    """For each line of the table."""


def _unicode(name: bytes) -> bytes:
    return name.decode("utf-8", "backslashreplace").encode()


def _file_or_name(name: bytes) -> bytes:
    found = _FILE_OF_NAME.match(name)
    return found[1] or found[2] if found and found[1] != b"<unknown>" else name


def folded(table: FunctionTable, respell: Respell) -> Parts:
    """A line for each stack: its frames between semicolons, then its count."""

    def frame(name: bytes) -> bytes:
        return _frame(respell(name) if respell else name)

    first = _EVERY_BYTE if respell else b"#"
    frames = escaped(table.tree.names, NOT_PLAIN_ASCII + b"; ", frame, first)
    return [Folded(frames).write(table)]


def _frame(name: bytes) -> bytes:
    text = printable(to_text(name).replace(";", ":"))
    if not text.isascii():
        text = text.translate(_LINE_SEPARATORS)
    # Viewers skip a line that begins with `#`, trim blanks, and take a last number for a count.
    if text.startswith(("#", " ")):
        text = f"\\x{ord(text[0]):02x}{text[1:]}"
    start, blank, last = text.rpartition(" ")
    if blank and not last.strip("0123456789."):
        text = f"{start}\\x20{last}"
    return text.encode()


def csv(table: FunctionTable, model: Model, respell: Respell) -> Parts:
    """A row for each function, the hottest first."""
    rows = hottest_first(table)
    titles = _cells(table.tree.titles(table.node, respell))
    columns: dict[str, list[bytes | Field]] = {
        "function": [Text(counting(len(table)), titles)],
        "count": [Field(table.count)],
        "share": [Share(table.count, table.total)],
        "max_count": [Field(table.peak)],
        "hash": [b"0x", Hexadecimal(table.hash)],
    }
    if isinstance(model, SampleModel):
        columns |= {"total": [Field(table.stored_total)], "head": [Field(table.head)]}
        columns |= {} if model.probes else {"hash": []}
    else:
        marks = [(mark or "").encode() for mark in MARKS]
        columns |= {"counters": [Field(table.counters)], "mark": [Word(table.mark, marks)]}
    template = [part for cell in columns.values() for part in (b",", *cell)]
    return [f"{','.join(columns)}\r\n".encode(), write_rows([*template[1:], b"\r\n"], rows)]


def _cells(titles: Names) -> Names:
    first = "".join(_FORMULA_STARTS).encode() + b"0123456789"
    cells: Names = escaped(titles, NOT_PLAIN_ASCII + _NEEDS_QUOTES.encode(), _cell, first)
    return cells


def _cell(name: bytes) -> bytes:
    text = name.decode("utf-8", "backslashreplace").replace("\0", "\\x00")
    # As a number, a hashed name would lose its last digits, and `1e5` its spelling.
    if text.startswith(_FORMULA_STARTS) or _looks_numeric(text):
        text = f"'{text}"
    if any(map(text.__contains__, _NEEDS_QUOTES)):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode()


def _looks_numeric(text: str) -> bool:
    return text[:1].isdigit() and all(char.isdigit() or char in "eE.,:/%+-" for char in text)


def pprof(
    table: FunctionTable,
    model: family.Model,
    respell: Respell,
    warn: Warn,
    workers: Workers,
    *,
    allow_loss: bool,
    measures: Sequence[Measure] = (),
) -> Parts:
    """Without `measures`, the file has the table's own counts."""
    comments = [f"{key}={value}" for key, values in model.labels.items() for value in values]
    shift = max([_bits_too_many(each.counts) for each in measures] or [_excess_bits(table)])
    if shift:
        problem = "the counts add up to more than pprof's signed 64 bits hold"
        if not allow_loss:
            hint = f"--allow-loss divides them by {2**shift}; --format=folded keeps them whole"
            raise error("would-lose-data", problem, hint=hint)
        warn(Diagnostic("data-dropped", f"{problem}, so each is divided by {2**shift}"))
        comments.append(f"Each count is divided by {2**shift}.")
    names = as_unicode(table.tree.names)
    own = b"samples" if isinstance(model, SampleModel) else b"counts"
    measures = measures or [Measure(own, b"count", table.line_count)]
    writer = Pprof(table.tree, names, escaped(names, b";:", _file_or_name, b""), respell)
    parts = writer.write(table, measures, [comment.encode() for comment in comments], shift)
    return _gzipped(parts, workers)


def _gzipped(parts: Sequence[memoryview], workers: Workers) -> Parts:
    """Compressing is a third of the export, so all threads share it."""

    def deflated(piece: memoryview) -> bytes:
        packer = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=-zlib.MAX_WBITS)
        return packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH)

    step = _BYTES_DEFLATED_TOGETHER
    pieces = [part[start : start + step] for part in parts for start in range(0, len(part), step)]
    checksum = reduce(lambda so_far, part: zlib.crc32(part, so_far), parts, 0)
    trailer = struct.pack("<II", checksum, sum(map(len, parts)) % 2**32)
    return [_GZIP_HEADER, *workers.map(deflated, pieces), _LAST_DEFLATE_BLOCK + trailer]


def _excess_bits(table: FunctionTable) -> int:
    """pprof adds all the samples up, so it is their sum that must fit."""
    return 0 if table.total < 2 ** (_PPROF_BITS - 1) else _bits_too_many(table.line_count)


def _bits_too_many(counts: Column) -> int:
    return max(sum(counts).bit_length() - _PPROF_BITS, 0)
