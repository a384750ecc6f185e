"""`profdata merge`."""

from __future__ import annotations

from profdata._base.background import in_background
from profdata._base.text import to_bytes
from profdata._cli.console import Console, write_report
from profdata._cli.inputs import find_inputs
from profdata._cli.syntax import Arguments
from profdata._io.storage import STANDARD_STREAM
from profdata._native.heap import fault_in

# About what another core can fault in while this one imports the rest.
_MOST_READIED = 24 << 20
_LEAST_READIED = 4 << 20
_HEAP_PER_INPUT_BYTE = 20


def run(arguments: Arguments, console: Console) -> None:
    inputs = find_inputs(arguments, "merge", console.warn, output=arguments.output)
    if arguments.dump_input_file_list:
        listing = "".join(f"{each.weight},{each.name}\n" for each in inputs)
        write_report(STANDARD_STREAM, to_bytes(listing))
        return
    expected = _HEAP_PER_INPUT_BYTE * inputs[0].size
    readying = None
    if expected > _LEAST_READIED and arguments.num_threads != 1:
        readying = in_background(lambda: fault_in(min(expected, _MOST_READIED)))
    from profdata._cli.merge_steps import merge_and_write

    merge_and_write(inputs, arguments, console, readying)
