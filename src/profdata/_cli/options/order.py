"""The options of `order`."""

from profdata._cli.options.common import OutputArguments
from profdata._cli.options.library import UnusedLibraryArguments
from profdata._cli.options.records import value
from profdata._cli.options.values import natural


class OrderArguments(OutputArguments, UnusedLibraryArguments):
    """All the options of `order`."""

    num_test_traces = value("Hold back the last N traces to score the order", "N", natural, 0)
