"""lcov's tracefile, as geninfo(1) describes it: read from any tool, and written for any."""

from __future__ import annotations

import codecs
from collections import Counter

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING, Iterator, Sequence
from profdata._base.text import counted, printable, to_bytes, to_text
from profdata._base.workers import Workers
from profdata._coverage.kernels.read_lcov import LcovRecord
from profdata._coverage.kernels.report_tables import (
    packed_lines,
    spread_tests,
    unpacked_lines,
)
from profdata._coverage.kernels.report_text import (
    LcovLines,
    LcovSides,
    are_distinct,
    lcov_functions,
)
from profdata._coverage.kernels.source_functions import SourceFunction
from profdata._coverage.model import Lines, Totals
from profdata._coverage.project.model import Branches, Piece, ProjectFile, Report, tally_of
from profdata._coverage.project.names import names_of, readable, template_of
from profdata._native.column import filled
from profdata._native.cursor import Cursor
from profdata._native.lines import Lines as TextLines

if TYPE_CHECKING:
    from profdata._coverage.project import uniting
else:
    uniting = optional.later("profdata._coverage.project.uniting")

# More text follows on the same line, which would hide that text in an entry before it.
_LONE_CR = optional.pattern(rb"\r(?<!\n\r)[ \t\r]*+[^\n]")
# The entries for functions. lcov 2 adds an end line to FN, and from 2.2 writes FNL and FNA instead.
_FUNCTION_ENTRIES = {
    b"FN": optional.pattern(rb" *(\d{1,9}),(?:\d+,)?(.+)"),
    b"FNDA": optional.pattern(rb" *(-?\d{1,20}),(.+)"),
    b"FNL": optional.pattern(rb" *(\d+),(\d{1,9})(?:,\d+)?"),
    b"FNA": optional.pattern(rb" *(\d+),(-?\d{1,20}),(.+)"),
}
# Totals are worked out again. MCDC entries hold no test vectors, so they cannot be united.
_PASSED_OVER = {b"FNF", b"FNH", b"LF", b"LH", b"BRF", b"BRH", b"VER", b"MCDC", b"MCF", b"MCH"}
# What `_distinct_names` puts before a name.
_MARK = optional.pattern(rb"\[line \d+(?: #(\d+))?\] ")
_FAULTS = {
    "not-a-number": "a line number or a count is not a whole number",
    "line-too-large": "a line number is too large",
    "too-few-fields": "a BRDA entry needs four fields",
}


def read_lcov(
    content: bytes, name: str, unnamed_test: str | None, warn: Warn
) -> Iterator[ProjectFile]:
    """One `ProjectFile` for each record, under the path that the record gives.

    Tests are kept only if there is an `unnamed_test`, the name for records without a `TN`.
    """
    if b"\r" in content and (lone := _LONE_CR.search(content)):
        line = content.count(b"\n", 0, lone.start()) + 1
        raise _malformed("a line ends in CR alone, not in LF or CRLF", name, line)
    test = ""
    negatives = 0
    try:
        text = TextLines(Cursor(content.removeprefix(codecs.BOM_UTF8)))
        while (record := LcovRecord(text)).is_whole or record.lines or record.others():
            entries = _Entries(record, name)
            test = test if entries.test is None else entries.test
            if entries.path is None and not record.lines and not record.branch_lines:
                continue
            if entries.path is None:
                raise _malformed("a record has no SF entry", name, text.number)
            if not record.is_whole:
                message = "the file is cut short: its last record has no end_of_record"
                raise error("truncated", message, file=name, line=text.number)
            negatives += record.negatives
            file = _source_file(entries.path, record, entries.functions())
            if unnamed_test is not None and (packed := packed_lines(*file.lines)):
                file = file._replace(tests={test or unnamed_test: packed})
            yield file
    except KernelFault as fault:
        reason = _FAULTS.get(fault.reason, fault.reason.replace("-", " "))
        raise _malformed(reason, name, fault.place) from None
    if negatives:
        message = f"{counted(negatives, 'negative count')} taken as 0"
        hint = "with threads, GCC needs -fprofile-update=atomic"
        warn(Diagnostic("negative-count", message, file=name, hint=hint))


def _malformed(reason: str, name: str, line: int) -> ProfileError:
    return error("malformed", f"malformed lcov data: {reason}", file=name, line=line)


class _Entries:
    """The entries of a record that the kernel leaves to Python."""

    def __init__(self, record: LcovRecord, name: str) -> None:
        self.path: str | None = None
        self.test: str | None = None
        self._starts: dict[bytes, int] = {}
        self._numbered_starts: dict[bytes, int] = {}
        self._hits: Counter[bytes] = Counter()
        for number, entry in record.others():
            kind, _, value = entry.partition(b":")
            if kind in _FUNCTION_ENTRIES:
                fields = _FUNCTION_ENTRIES[kind].fullmatch(value)
                if not fields or (kind == b"FNA" and fields[1] not in self._numbered_starts):
                    raise _malformed(f"a bad {kind.decode()} entry", name, number)
                self._add_function_entry(kind, *fields.groups())
            elif kind == b"TN":
                self.test = to_text(value.strip())
            elif kind == b"SF":
                if self.path is not None:
                    raise _malformed("the record before this has no end_of_record", name, number)
                self.path = to_text(value.strip())
            elif kind not in _PASSED_OVER:
                raise _malformed(f"unknown entry '{to_text(kind[:20])}'", name, number)

    def _add_function_entry(self, kind: bytes, *fields: bytes) -> None:
        if kind == b"FN":
            self._starts.setdefault(fields[1], int(fields[0]))
        elif kind == b"FNL":
            self._numbered_starts[fields[0]] = int(fields[1])
        else:
            self._hits[fields[-1]] += max(int(fields[-2]), 0)
            if kind == b"FNA":
                self._starts.setdefault(fields[-1], self._numbered_starts[fields[0]])

    def functions(self) -> tuple[SourceFunction, ...]:
        """Other tools list each instantiation of a template. Here they become one function."""
        crowding = Counter(self._starts.values())
        same: dict[tuple[int, str, bytes | None], list[SourceFunction]] = {}
        for written, line in self._starts.items():
            mark = _MARK.match(written)
            symbol = written[mark.end() :] if mark else written
            template = template_of(readable(symbol)) if crowding[line] > 1 else ""
            function = SourceFunction(line, [(symbol, self._hits[written])])
            same.setdefault((line, template, mark and mark[1]), []).append(function)
        return tuple(sorted(map(uniting.one_function, same.values()), key=lambda each: each.line))


def _source_file(
    path: str, record: LcovRecord, functions: tuple[SourceFunction, ...]
) -> ProjectFile:
    at, nowhere = record.branch_lines, filled(len(record.branch_lines), 0)
    sides = Branches(at, nowhere, at, nowhere, record.blocks, record.sides, record.taken)
    lines = uniting.united_table([Lines(record.lines, record.counts)])
    return ProjectFile(path, lines, functions, uniting.united_table([sides]), is_from_lcov=True)


def lcov_text(report: Report, workers: Workers) -> Iterator[memoryview]:
    """One record for each file, and with tests, one more for each test that ran any of it.

    Readers add up the records of a file, so its own holds only what the tests leave of each count.
    """
    return report.written(_records, workers)


def _records(file: ProjectFile, totals: Totals) -> Iterator[Piece]:
    source = b"SF:%b\n" % to_bytes(_on_one_line(file.path))
    tests = list(file.tests.values())
    rest = spread_tests(*file.lines, tests)[1] if tests else file.lines.counts
    yield b"TN:\n" + source
    yield from _functions_and_branches(file, totals)
    yield from _lines(Lines(file.lines.numbers, rest))
    for test in sorted(file.tests):
        yield b"TN:%b\n%b" % (to_bytes(_on_one_line(test)), source)
        yield from _lines(Lines(*unpacked_lines(file.tests[test])))


def _on_one_line(text: str) -> str:
    return printable(text) if "\n" in text or "\r" in text else text


def _functions_and_branches(file: ProjectFile, totals: Totals) -> Iterator[Piece]:
    yield lcov_functions(file.functions, _distinct_names(file.functions))
    yield b"FNF:%d\nFNH:%d\n" % (totals.functions.total, totals.functions.covered)
    yield LcovSides(file.branches)
    yield b"BRF:%d\nBRH:%d\n" % (totals.branches.total, totals.branches.covered)


def _lines(lines: Lines) -> Iterator[Piece]:
    yield LcovLines(*lines)
    covered, total = tally_of(lines.counts)
    yield b"LF:%d\nLH:%d\nend_of_record\n" % (total, covered)


def _distinct_names(functions: Sequence[SourceFunction]) -> list[str]:
    """lcov knows a function by its name alone, and before version 2 only up to the first comma.

    A name that would be taken for an earlier one gets its line in front: `[line 12] f(int, char)`.
    So does one that `read_lcov` would take for another instantiation: `[line 12 #2] f`.
    """
    names = names_of(functions)
    if _on_one_line(together := "".join(names)) != together:
        names = list(map(_on_one_line, names))
    if are_distinct(functions, names):
        return names
    crowding = Counter([function.line for function in functions])
    on_line = dict.fromkeys(crowding, 0)
    taken: set[str] = set()
    for index, function in enumerate(functions):
        name, line = names[index], function.line
        on_line[line] += 1
        start = name.partition(",")[0]
        template = f"{line} {template_of(name)}" if crowding[line] > 1 else start
        if start not in taken and template not in taken:
            mark = ""
        else:
            mark = f"[line {line}] " if on_line[line] == 1 else f"[line {line} #{on_line[line]}] "
        taken.update((start, template))
        names[index] = mark + name
    return names
