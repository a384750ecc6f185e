"""`profdata cov report`: the table of files, or of functions."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._cli import cov
from profdata._cli.console import Console
from profdata._cli.options.cov import CovReportArguments
from profdata._coverage.llvm_cov.demangler import demangler
from profdata._coverage.llvm_cov.table import file_table, function_tables, without_common_folders


def run(arguments: CovReportArguments, console: Console) -> None:
    """Print the table of each file's coverage."""
    cov.warn_of_idle_filters(arguments, console)
    if arguments.show_functions and not cov.source_words(arguments):
        message = "source files must be specified when -show-functions=true is specified"
        raise error("bad-option", message)
    coverage, paths, _, workers = cov.load(arguments, console)
    options = cov.table_options(arguments, cov.text_style(arguments))
    if arguments.show_functions:
        demangle = demangler(arguments.Xdemangler, coverage, console.warn)
        cov.print_pieces(function_tables(map(coverage.file, paths), options, demangle))
        return
    totals = workers.map(lambda path: coverage.file(path).totals(), paths)
    rows = list(zip(without_common_folders(paths), totals, strict=True))
    cov.print_pieces([file_table(rows, options)])
