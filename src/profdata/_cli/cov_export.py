"""`profdata cov export`: JSON, or an lcov trace file."""

from __future__ import annotations

from profdata._cli import cov
from profdata._cli.console import Console
from profdata._cli.options.cov import CovExportArguments
from profdata._coverage.llvm_cov.export import ExportOptions
from profdata._coverage.llvm_cov.json_export import json_pieces
from profdata._coverage.llvm_cov.lcov import lcov_records


def run(arguments: CovExportArguments, console: Console) -> None:
    """Write the coverage as JSON or lcov."""
    cov.warn_of_idle_filters(arguments, console)
    coverage, paths, _, workers = cov.load(arguments, console)
    options = ExportOptions(
        arguments.summary_only,
        arguments.skip_functions,
        arguments.skip_expansions,
        arguments.skip_branches,
        arguments.unify_instantiations,
    )
    write = lcov_records if arguments.format == "lcov" else json_pieces
    pieces = write(coverage, paths, options, workers)
    style = cov.text_style(arguments)
    cov.print_pieces(map(style.harmless, map(bytes, pieces)) if style.is_terminal else pieces)
