"""`profdata cov show -format=html`."""

from __future__ import annotations

import time

from profdata._base.text import printable
from profdata._cli import cov
from profdata._cli.console import Console
from profdata._cli.options.cov import CovShowArguments
from profdata._coverage.html.show_pages import ShowPages
from profdata._coverage.html.style import Style
from profdata._coverage.llvm_cov.annotated import ShowOptions
from profdata._coverage.llvm_cov.demangler import demangler
from profdata._coverage.llvm_cov.filters import FunctionFilter

_MEASURES = ("lines", "functions", "instantiations", "branches", "regions", "mcdc")
# llvm-cov's, in its CodeCoverage.cpp.
_WATERMARKS = (100, 80)


def show_html(
    arguments: CovShowArguments,
    options: ShowOptions,
    subject: cov.Subject,
    chosen: FunctionFilter,
    console: Console,
) -> None:
    """Into `-output-dir`, or else as one page on standard output."""
    style = Style(
        printable(arguments.project_title or "Coverage Report"),
        time.strftime("%Y-%m-%d %H:%M") if arguments.show_created_time else "",
        arguments.tab_size,
        arguments.coverage_watermark or _WATERMARKS,
        shows_counts=options.line_counts,
        binary_counts=options.binary_counters,
        shows_region_counts=options.regions,
        shows_branches=options.branches is not None,
        shows_all_branches=options.branches is not None,
        shows_shares=options.branches == "percent",
        shows_decisions=options.mcdc,
        shows_instantiations=options.instantiations,
        shows_expansions=options.expansions,
        has_folder_indexes=arguments.show_directory_coverage,
    )
    shown = cov.table_options(arguments, options.style).shown
    measures = [name for name in _MEASURES if name in shown]
    demangle = demangler(arguments.Xdemangler, subject.coverage, console.warn)
    pages = ShowPages(subject.coverage, subject.sources, style, measures, chosen, demangle)
    if arguments.output_dir:
        pages.write(arguments.output_dir, subject.paths, subject.workers)
    else:
        cov.print_pieces([pages.one_page(subject.paths, subject.workers)])
