"""An instrumentation profile as llvm-profdata 22 shows it."""

from __future__ import annotations

from itertools import chain

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Callable, Iterator
from profdata._base.workers import Workers
from profdata._core.summary_text import percentile_lines, summary_lines
from profdata._instr.kernels.listing import rows_reaching
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import ENTRY_FIRST, IR, LOOP_ENTRIES
from profdata._instr.model.profile import InstrModel
from profdata._instr.reports.choice import Choice
from profdata._instr.reports.functions import (
    NAME_LINE,
    TOP_LINE,
    Listing,
    print_brief_lines,
    print_rows,
)
from profdata._native.buffer import Buffer
from profdata._native.column import Column
from profdata._native.names import Names


def show_text(choice: Choice, warn: Warn, workers: Workers) -> Iterator[memoryview]:
    """The report as llvm-profdata prints it, in pieces. Warnings come before any is taken."""
    query = choice.query
    out = Buffer()
    if query.list_below_cutoff:
        heading = b"The list of functions with the maximum counter less than %d:\n"
        out.write(heading % query.value_cutoff)
    if query.covered:
        print_brief_lines(choice, out, {})
        return iter([out.view()])
    listing = Listing(choice)
    entries = listing.pieces(workers)
    return chain([out.view()], entries, [_ending(choice, listing, warn).view()])


def _ending(choice: Choice, listing: Listing, warn: Warn) -> Buffer:
    query = choice.query
    out = Buffer(_level_line(choice.model))
    if query.all_functions or query.function:
        out.write(b"Functions shown: %d\n" % len(listing.rows))
    _print_summary(choice, out, warn)
    _print_hottest(choice, out)
    out.write(listing.statistics())
    if query.detailed_summary:
        out.write(percentile_lines(choice.summary))
    if query.binary_ids:
        out.write(_binary_ids_text(choice.model))
    if query.version:
        out.write(b"Profile version: %d\n" % _version(choice.model))
    if query.traces:
        _print_traces(choice, out)
    return out


def show_records(
    choice: Choice, encode_records: Callable[[Records, Names, Buffer], None]
) -> Buffer:
    """The chosen functions in the text format. LLVM's only header here is `:ir`."""

    def encode(rows: Column, out: Buffer) -> Buffer:
        encode_records(choice.records.select(rows), choice.symbols, out)
        return out

    out = Buffer(b":ir\n" if choice.model.has(IR) else b"")
    if not (choice.query.covered or choice.query.list_below_cutoff):
        return encode(choice.named, out)
    texts = ((row, encode(Column([row]), Buffer())) for row in choice.named)
    print_brief_lines(choice, out, {row: (bytes(text.view()),) for row, text in texts})
    return out


def _level_line(model: InstrModel) -> bytes:
    if not model.has(IR):
        return b"Instrumentation level: Front-end\n"
    line = b"Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n"
    return line % (model.has(ENTRY_FIRST), model.has(LOOP_ENTRIES))


def _print_summary(choice: Choice, out: Buffer, warn: Warn) -> None:
    out.write(summary_lines(choice.summary))
    if choice.true_total != choice.summary.total:
        message = (
            "the total count and its percentiles wrap around at 64 bits, as in llvm-profdata; "
            f"the counts add up to {choice.true_total}"
        )
        warn(Diagnostic("total-overflow", message))
    if cutoff := choice.query.value_cutoff:
        line = b"Number of functions with maximum count (%b %d): %d\n"
        out.write(line % (b"<", cutoff, len(choice.below)))
        out.write(line % (b">=", cutoff, len(choice.above)))


def _print_hottest(choice: Choice, out: Buffer) -> None:
    query = choice.query
    if not (query.top or query.hot):
        return
    ranked = Column() if query.list_below_cutoff else choice.hottest_first(choice.above)
    if query.top:
        out.write(b"Top %d functions with the largest internal block counts: \n" % query.top)
        print_rows(choice, out, Column(ranked.view()[: query.top]), TOP_LINE)
    if query.hot:
        out.write(b"# Hot count threshold: %d\n" % choice.hot_threshold)
        hot = rows_reaching(ranked, choice.largest, choice.hot_threshold)
        print_rows(choice, out, hot, NAME_LINE)


def _binary_ids_text(model: InstrModel) -> bytes:
    is_indexed = model.origin is not None and model.origin.encoding == "indexed"
    if not (is_indexed or model.binary_ids):
        return b""
    return "".join(["Binary IDs: \n", *(f"{each.hex()}\n" for each in model.binary_ids)]).encode()


def _version(model: InstrModel) -> int:
    """For a raw file, LLVM prints the whole version word with its flags."""
    if model.origin is None or model.origin.version is None:
        return 0
    return model.origin.version | (model.flags if model.origin.encoding == "raw" else 0)


def _print_traces(choice: Choice, out: Buffer) -> None:
    traces, seen = choice.model.traces, choice.model.trace_stream_size
    out.write(b"Temporal Profile Traces (samples=%d seen=%d):\n" % (len(traces), seen))
    for number, (weight, hashes) in enumerate(traces):
        heading = b"  Temporal Profile Trace %d (weight=%d count=%d):\n"
        out.write(heading % (number, weight, len(hashes)))
        out.write(b"".join(b"    %b\n" % (choice.symbol(each) or b"") for each in hashes))
