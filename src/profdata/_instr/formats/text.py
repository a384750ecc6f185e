"""The text form of an instrumentation profile."""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.diagnostics import KernelFault, ProfileError, amended, error
from profdata._base.text import to_text
from profdata._base.workers import Workers, ranges_of
from profdata._core.origin import Origin
from profdata._core.releases import WRITABLE_RELEASES, Release, Releases
from profdata._instr.formats import errors
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.text import TextReader, TextWriter
from profdata._instr.model.bitmaps import KNOWN_LAYOUTS, MARK_START, UNMARKED, BitmapLayout
from profdata._instr.model.functions import build_records, functions_of
from profdata._instr.model.kinds import (
    CONTEXT_SENSITIVE,
    ENTRIES_ONLY,
    ENTRY_FIRST,
    FLAGS,
    IR,
    KIND_IS_NAMED,
    LOOP_ENTRIES,
    SINGLE_BYTE,
    TEMPORAL,
    VALUE_KINDS,
)
from profdata._instr.model.producers import unknown_producer
from profdata._instr.model.profile import InstrModel, Trace
from profdata._instr.model.versions import BITMAPS_SINCE
from profdata._native.buffer import Buffer
from profdata._native.cursor import Cursor
from profdata._native.lines import Lines
from profdata._native.md5 import name_hash
from profdata._native.names import Names

_DIRECTIVES = {flag.directive: flag for flag in FLAGS}
_COMMENTS = {
    CONTEXT_SENSITIVE: "CSIR level Instrumentation Flag",
    IR: "IR level Instrumentation Flag",
    ENTRY_FIRST: "Always instrument the function entry block",
    LOOP_ENTRIES: "Always instrument the loop entry blocks",
    SINGLE_BYTE: "Instrument block coverage",
}
# LLVM's text has no directive for this flag, so a comment keeps it. This is a stored format.
_ENTRIES_ONLY_MARK = b"# profdata: function entries only"
_SEARCHED_WITHOUT_BITMAPS = 1 << 16
_UNKNOWN_TARGET = b"** External Symbol **"
# `TextInstrProfReader::hasFormat` takes a file for text only if it starts with eight of these.
_PRINTABLE = bytes(range(0x20, 0x7F))
# The reader of LLVM 3.8 splits `TARGET:COUNT` at the first colon.
_COLONS_IN_TARGETS_SINCE = 3.9


def decode_text(content: memoryview, names: Names) -> InstrModel:
    """The records in the file's order, with their names added to `names`."""
    try:
        lines = Lines(Cursor(content))
        header = _read_directives(lines, InstrModel(()))
    except KernelFault as fault:
        raise errors.from_fault(fault, text=True) from None
    if header.has(SINGLE_BYTE) and _is_marked(content, lines.number):
        header = header._replace(flags=header.flags | ENTRIES_ONLY.mask)
    reader = TextReader(lines, names, KIND_IS_NAMED)
    try:
        reader.read()
    except KernelFault as fault:
        raise _in_function(fault, to_text(names[reader.name])) from None
    records: Records = reader.records
    if not reader.kinds_in_order:
        records = build_records(functions_of(records), names)
    targets = reader.target_names.view()
    vtables = {
        name
        for kind, name in zip(targets[::2], targets[1::2], strict=True)
        if VALUE_KINDS[kind].names == "vtables"
    }
    since = max(
        [WRITABLE_RELEASES[0], *(flag.directive_since for flag in FLAGS if header.has(flag))]
    )
    return header._replace(
        tables=(records,),
        declares_front_end=header.declares_front_end and not header.has(IR),
        producers=frozenset([unknown_producer(records, header.flags)]),
        vtable_names=frozenset(names[name] for name in vtables),
        origin=Origin("text", read_by=Releases(since)),
        stated_layouts=dict.fromkeys(_layouts(content, len(records.bitmaps) > 0), ""),
    )


def _is_marked(content: memoryview, first_record_line: int) -> bool:
    """Whether the mark of entry coverage stands above the records."""
    header = bytes(content).split(b"\n", first_record_line)[:first_record_line]
    return _ENTRIES_ONLY_MARK in map(bytes.strip, header)


def _layouts(content: memoryview, has_bitmaps: bool) -> list[BitmapLayout]:
    """Marks of bitmaps may be anywhere, so that files which were joined end to end keep theirs."""
    text = bytes(content if has_bitmaps else content[:_SEARCHED_WITHOUT_BITMAPS])
    known = {layout.mark: layout for layout in KNOWN_LAYOUTS}
    layouts = []
    place = -1
    while (place := text.find(MARK_START, place + 1)) >= 0:
        stop = text.find(b"\n", place)
        line = text[text.rfind(b"\n", 0, place) + 1 : stop if stop >= 0 else None].strip()
        if line in known:
            layouts.append(known[line])
        elif has_bitmaps and line.startswith(MARK_START):
            message = f"the MC/DC layout '{to_text(line.removeprefix(MARK_START))}' is unknown"
            raise error("unknown-feature", message, line=text.count(b"\n", 0, place) + 1)
    return layouts or [UNMARKED] * has_bitmaps


def _in_function(fault: KernelFault, function: str) -> ProfileError:
    if fault.reason == "truncated":
        message = f"truncated profile data: the text ends within the record of '{function}'"
        return error("truncated", message, line=fault.place)
    problem = errors.from_fault(fault, text=True).diagnostic
    message = f"{problem.message}, in the record of '{function}'"
    return ProfileError(amended(problem, message=message))


def _read_directives(lines: Lines, header: InstrModel) -> InstrModel:
    while lines.line.startswith(b":"):
        line = lines.number
        directive = to_text(lines.take()[1:]).lower()
        if directive == "fe":
            header = header._replace(declares_front_end=True)
        elif directive == "not_entry_first":
            header = header._replace(flags=header.flags & ~ENTRY_FIRST.mask)
        elif flag := _DIRECTIVES.get(directive):
            implied = IR.mask if flag is CONTEXT_SENSITIVE else 0
            header = header._replace(flags=header.flags | flag.mask | implied)
            if flag is TEMPORAL:
                header = _read_traces(lines, header)
        else:
            message = (
                "invalid instrumentation profile data (file header is corrupt): "
                f"the directive ':{directive}' is unknown"
            )
            raise error("unknown-feature", message, line=line)
    return header


def _read_traces(lines: Lines, header: InstrModel) -> InstrModel:
    count, stream_size = _take_number(lines), _take_number(lines)
    traces = []
    for _ in range(count):
        weight = _take_number(lines)
        if not lines.line:
            raise error(
                "truncated", "truncated profile data: a trace is missing", line=lines.number
            )
        names = (name.strip() for name in lines.take().split(b","))
        traces.append(Trace(weight, tuple(name_hash(name) for name in names if name)))
    return header._replace(traces=tuple(traces), trace_stream_size=stream_size)


def _take_number(lines: Lines) -> int:
    line, text = lines.number, lines.take()
    if not (text.isdigit() and len(text) <= 20 and int(text) < 2**64):
        raise errors.malformed("expected a whole number in the traces", line=line)
    return int(text)


def encode_records(records: Records, targets: Names, out: Buffer) -> None:
    """Write the records with no header. A value whose name `targets` lacks is an unknown target."""
    _writer(records, targets, out, empty_bitmaps=False).write(0, len(records))


def _writer(records: Records, targets: Names, out: Buffer, *, empty_bitmaps: bool) -> TextWriter:
    titles = Names()
    for kind in VALUE_KINDS:
        titles.add(kind.title.encode())
    return TextWriter(records, out, targets, titles, KIND_IS_NAMED, empty_bitmaps=empty_bitmaps)


def encode_text(model: InstrModel, release: Release | None, workers: Workers) -> list[memoryview]:
    """The header, then the records in pieces.

    The model is merged, and holds only what `release` can, and bitmaps of a known layout.
    """
    records = model.records
    symbols = model.symbols() if len(records.values) or model.traces else Names()
    empty_bitmaps = release >= BITMAPS_SINCE if release else not model.made_before(BITMAPS_SINCE)

    def encode_piece(rows: range) -> memoryview:
        out = Buffer()
        writer = _writer(records, symbols, out, empty_bitmaps=empty_bitmaps)
        if (row := writer.write_until_ambiguous(rows.start, rows.stop)) is not None:
            raise _unwritable(records.names[records.name[row]])
        return out.view()

    pieces = [*workers.map(encode_piece, ranges_of(len(records), thresholds.RECORDS_IN_A_PIECE))]
    _check_targets(model, symbols, release)
    return [_header(model, symbols).view(), *pieces]


def _header(model: InstrModel, symbols: Names) -> Buffer:
    records = model.records
    out = Buffer(b"".join(layout.mark + b"\n" for layout in model.bitmap_layouts if layout.mark))
    for flag, comment in _COMMENTS.items():
        if model.has(flag) and not (flag is IR and model.has(CONTEXT_SENSITIVE)):
            out.write(f"# {comment}\n:{flag.directive}\n".encode())
    if model.has(ENTRIES_ONLY):
        out.write(_ENTRIES_ONLY_MARK + b"\n")
    if model.has(TEMPORAL):
        out.write(_traces_text(model, symbols))
    if not len(out) and len(records) and not _is_printable(records.names[records.name[0]][:8]):
        out.write(b"# Front-end instrumentation\n")
    return out


def _is_printable(text: bytes) -> bool:
    return not text.translate(None, _PRINTABLE)


def _unwritable(name: bytes, role: str = "name") -> ProfileError:
    return error(
        "unwritable-name",
        f"text cannot hold this {role}, which would be read back as something else",
        function=to_text(name),
        hint="write the indexed format, or leave the function out with --no-function",
    )


def _check_targets(model: InstrModel, symbols: Names, release: Release | None) -> None:
    """Refuse the names that do no harm at the start of a record, but do as a value."""
    suspects = [
        name
        for name in model.vtable_names
        if name.startswith((b"#", b" ", b"\t", b"\r")) or b"\n" in name or b"\0" in name
    ]
    if symbols.number_of(name_hash(_UNKNOWN_TARGET)) is not None:
        suspects.append(_UNKNOWN_TARGET)
    if release is not None and release < _COLONS_IN_TARGETS_SINCE:
        suspects += [symbols[each] for each in range(len(symbols)) if b":" in symbols[each]]
    values = set(model.records.values) if suspects else set()
    for name in sorted(suspects):
        if name_hash(name) in values:
            raise _unwritable(name, "target")


def _traces_text(model: InstrModel, symbols: Names) -> bytes:
    text = (
        f":{TEMPORAL.directive}\n# Num Temporal Profile Traces:\n{len(model.traces)}\n"
        f"# Temporal Profile Trace Stream Size:\n{model.trace_stream_size}\n"
    ).encode()
    for weight, hashes in model.traces:
        numbers = map(symbols.number_of, hashes)
        names = [b"" if number is None else symbols[number] for number in numbers]
        for name in names:
            if b"," in name or name != name.strip():
                raise _unwritable(name, "name in a trace")
        text += b"# Weight:\n%d\n%b,\n" % (weight, b",".join(names))
    return text + b"\n"
