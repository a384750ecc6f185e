"""An order of functions for the linker, from temporal traces, and its score."""

from itertools import chain

from profdata._base.hints import Iterable, Sequence
from profdata._instr.kernels.partition import Partitioner
from profdata._native.column import Column

FUNCTIONS_PER_PAGE = 32
"""A profile has no sizes. llvm-profdata scores an order with the same guess."""


def partitioned(traces: Sequence[Sequence[int]]) -> list[int]:
    """Every function of the traces once, those that start up together next to each other."""
    functions = list(dict.fromkeys(chain.from_iterable(traces)))
    number_of = {function: number for number, function in enumerate(functions)}
    numbered = [Column(map(number_of.__getitem__, dict.fromkeys(trace))) for trace in traces]
    order = Partitioner(numbered, len(functions), FUNCTIONS_PER_PAGE).run()
    return [functions[number] for number in order]


def page_fault_area(order: Sequence[int], traces: Iterable[Sequence[int]]) -> int:
    """The pages touched so far, summed over each trace's calls of ordered functions."""
    page_of = {function: place // FUNCTIONS_PER_PAGE for place, function in enumerate(order)}
    area = 0
    for trace in traces:
        touched = set()
        for function in filter(page_of.__contains__, trace):
            touched.add(page_of[function])
            area += len(touched)
    return area
