"""`profdata cov show`: source text with its counts."""

from __future__ import annotations

import time

from profdata._base.text import to_bytes
from profdata._cli import cov, parts
from profdata._cli.console import Console
from profdata._cli.options.cov import CovShowArguments
from profdata._coverage.llvm_cov.annotated import Annotator, ShowOptions
from profdata._coverage.llvm_cov.demangler import demangler
from profdata._coverage.llvm_cov.filters import FunctionFilter, Threshold, allowlist_test
from profdata._coverage.llvm_cov.text_files import FolderOptions, write_text_files
from profdata._io.contents import read_text


def run(arguments: CovShowArguments, console: Console) -> None:
    """Print the sources with their counts, or write them as files."""
    chosen = _function_filter(arguments)
    subject = cov.load(arguments, console)
    chosen = chosen.for_names_of(subject.coverage, console.warn)
    if arguments.format == "html":
        options = _show_options(arguments, is_single_byte=subject.coverage.is_single_byte)
        parts.cov_html()(arguments, options, subject, chosen, console)
    else:
        _show_text(arguments, subject, chosen, console)
    for path in sorted(subject.sources.problems):
        console.warn(subject.sources.problems[path])


def _show_text(
    arguments: CovShowArguments, subject: cov.Subject, chosen: FunctionFilter, console: Console
) -> None:
    for name in ("tab-size", "coverage-watermark"):
        if cov.was_given(arguments, name):
            console.warn_of_idle(name, "without -format=html")
    coverage, paths, sources, _ = subject
    options = _show_options(arguments, is_single_byte=coverage.is_single_byte)
    demangle = demangler(arguments.Xdemangler, coverage, console.warn)
    annotator = Annotator(sources, options, demangle, chosen)
    # Python formats these lines, so other threads would only compete for the GIL.
    files = map(coverage.file, sorted(paths) if chosen.is_active else paths)
    if not arguments.output_dir:
        cov.print_pieces(annotator.text_of(file, with_name=len(paths) != 1) for file in files)
        return
    created = time.strftime("Created: %Y-%m-%d %H:%M") if arguments.show_created_time else None
    titles = [
        to_bytes(each) for each in (arguments.project_title, "Coverage Report", created) if each
    ]
    table = cov.table_options(arguments, options.style)
    layout = FolderOptions(titles, table, arguments.show_directory_coverage)
    write_text_files(arguments.output_dir, files, annotator, chosen, layout)


def _show_options(arguments: CovShowArguments, *, is_single_byte: bool) -> ShowOptions:
    line_counts = arguments.show_line_counts_or_regions or not arguments.show_regions
    if cov.was_given(arguments, "show-line-counts"):
        line_counts = arguments.show_line_counts
    return ShowOptions(
        line_counts,
        regions=arguments.show_regions or arguments.show_line_counts_or_regions,
        expansions=arguments.show_expansions,
        instantiations=arguments.show_instantiations,
        branches=arguments.show_branches,
        mcdc=arguments.show_mcdc,
        binary_counters=arguments.binary_counters or is_single_byte,
        style=cov.text_style(arguments, to_files=bool(arguments.output_dir)),
    )


def _function_filter(arguments: CovShowArguments) -> FunctionFilter:
    tests = [cov.regex_test("name-regex", pattern) for pattern in arguments.name_regex]
    tests += [allowlist_test(read_text(path), path) for path in arguments.name_allowlist]
    if texts := [to_bytes(text) for text in arguments.name]:
        tests.append(lambda name: any(text in name for text in texts))
    bounds = (
        ("lines", arguments.line_coverage_lt, True),
        ("lines", arguments.line_coverage_gt, False),
        ("regions", arguments.region_coverage_lt, True),
        ("regions", arguments.region_coverage_gt, False),
    )
    thresholds = [
        Threshold(field, percent, is_upper)
        for field, percent, is_upper in bounds
        if percent is not None
    ]
    return FunctionFilter(tests, thresholds)
