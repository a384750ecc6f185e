"""The text form of an instrumentation profile."""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault, ProfileError, amended, error
from profdata._base.text import to_text
from profdata._core.origin import Origin
from profdata._core.releases import WRITABLE_RELEASES, Releases
from profdata._instr.formats import errors
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.text import TextReader, TextWriter, first_ambiguous_row
from profdata._instr.model.functions import build_records, functions_of
from profdata._instr.model.kinds import (
    CONTEXT_SENSITIVE,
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


def decode_text(content: memoryview, names: Names) -> InstrModel:
    try:
        lines = Lines(Cursor(content))
        header = _read_directives(lines, InstrModel(()))
    except KernelFault as fault:
        raise errors.from_fault(fault, text=True) from None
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
    )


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
    titles = Names()
    for kind in VALUE_KINDS:
        titles.add(kind.title.encode())
    TextWriter(records, out, targets, titles, KIND_IS_NAMED).write()


def encode_text(model: InstrModel) -> Buffer:
    records = model.records
    row = first_ambiguous_row(records)
    if row is not None:
        raise error(
            "unwritable-name",
            "text cannot hold this name, which would be read back as something else",
            function=to_text(records.names[records.name[row]]),
            hint="write the indexed format, or leave the function out with --no-function",
        )
    out = Buffer()
    for flag, comment in _COMMENTS.items():
        if model.has(flag) and not (flag is IR and model.has(CONTEXT_SENSITIVE)):
            out.write(f"# {comment}\n:{flag.directive}\n".encode())
    symbols = model.symbols()
    if model.has(TEMPORAL):
        out.write(_traces_text(model, symbols))
    if not len(out) and len(records) and not records.names[records.name[0]][:8].isascii():
        # LLVM takes a file for text only if it starts with eight ASCII bytes.
        out.write(b"# Front-end instrumentation\n")
    encode_records(records, symbols, out)
    return out


def _traces_text(model: InstrModel, symbols: Names) -> bytes:
    text = (
        f":{TEMPORAL.directive}\n# Num Temporal Profile Traces:\n{len(model.traces)}\n"
        f"# Temporal Profile Trace Stream Size:\n{model.trace_stream_size}\n"
    ).encode()
    for weight, hashes in model.traces:
        numbers = map(symbols.number_of, hashes)
        names = (b"" if number is None else symbols[number] for number in numbers)
        text += b"# Weight:\n%d\n%b,\n" % (weight, b",".join(names))
    return text + b"\n"
