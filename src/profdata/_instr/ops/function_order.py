"""Orders a profile's functions so that a program starts with few page faults."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import NamedTuple
from profdata._base.text import counted, to_text
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.ordering import page_fault_area, partitioned


class OrderedFunction(NamedTuple):
    """A function in the order, with the source file of a static one."""

    symbol: str
    """The name that the linker knows."""
    file: str | None
    """The source file of a function with internal linkage."""


class FunctionOrder(NamedTuple):
    """The order, and its score on the traces that were held back."""

    functions: tuple[OrderedFunction, ...]
    page_fault_area: int | None
    """The score on the test traces, if there were any. Lower is better."""


def order_functions(model: InstrModel, warn: Warn, *, test_traces: int = 0) -> FunctionOrder:
    """Order the traced functions. The last `test_traces` traces only score the order."""
    traces = [trace.functions for trace in model.traces]
    if test_traces and not 0 < test_traces < len(traces):
        raise error(
            "bad-option",
            "--num-test-traces must be smaller than the total number of traces: "
            f"expected: < {len(traces)}, actual: {test_traces}",
        )
    if not traces:
        hint = "build with -fprofile-generate and -ftemporal-profile"
        warn(Diagnostic("no-traces", "the profile has no temporal traces", hint=hint))
    training = traces[: len(traces) - test_traces]
    names = _names_by_hash(model, set().union(*training), warn)
    order = partitioned([list(filter(names.__contains__, trace)) for trace in training])
    return FunctionOrder(
        tuple(_parsed(names[function]) for function in order),
        page_fault_area(order, traces[len(training) :]) if test_traces else None,
    )


def _names_by_hash(model: InstrModel, hashes: set[int], warn: Warn) -> dict[int, bytes]:
    symbols = model.symbols()
    numbers = {hashed: symbols.number_of(hashed) for hashed in hashes}
    names = {hashed: symbols[number] for hashed, number in numbers.items() if number is not None}
    if nameless := len(hashes) - len(names):
        message = f"left out {counted(nameless, 'traced function')} with no record, and so no name"
        warn(Diagnostic("unnamed-functions", message))
    return names


def _parsed(name: bytes) -> OrderedFunction:
    file, _, symbol = to_text(name).partition(";")
    return OrderedFunction(symbol, file or None) if symbol else OrderedFunction(to_text(name), None)
