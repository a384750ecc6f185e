"""`profdata order`."""

from __future__ import annotations

from array import array

from profdata._base.hints import Iterator
from profdata._base.text import to_bytes
from profdata._cli.console import Console, write_report
from profdata._cli.operands import read_operand, refuse_to_overwrite
from profdata._cli.options.order import OrderArguments
from profdata._cli.syntax import UsageError
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.function_order import FunctionOrder, order_functions

_MACH_O_NOTE = (
    '# Warning: Mach-O may prefix symbols with "_" depending on the linkage and this output does '
    "not take that into account. Some post-processing may be required before passing to the "
    "linker via -order_file."
)


def run(arguments: OrderArguments, console: Console) -> None:
    """Write the order of the profile's functions, for a linker."""
    if len(arguments.files) != 1:
        raise UsageError(f"order takes one profile, not {len(arguments.files)}")
    refuse_to_overwrite(arguments)
    model = read_operand(arguments.files[0], "instr", console).model(InstrModel)
    order = order_functions(model, console.warn, test_traces=arguments.num_test_traces)
    write_report(arguments.output, to_bytes("".join(f"{line}\n" for line in _lines(order))))


def _lines(order: FunctionOrder) -> Iterator[str]:
    yield f"# Ordered {len(order.functions)} functions"
    if order.page_fault_area is not None:
        # llvm-profdata prints it in single precision.
        (area,) = array("f", [order.page_fault_area])
        yield f"# Total area under the page fault curve: {area:e}"
    yield _MACH_O_NOTE
    for symbol, file in order.functions:
        if file:
            yield f"# {file}"
        yield symbol
