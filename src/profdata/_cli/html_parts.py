"""The table of the parts that write HTML. Only they need Jinja, which is slow to import."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from profdata._base.workers import Workers
    from profdata._cli.console import Console
    from profdata._cli.cov import Subject
    from profdata._cli.options.cov import CovShowArguments
    from profdata._coverage.llvm_cov.annotated import ShowOptions
    from profdata._coverage.llvm_cov.filters import FunctionFilter
    from profdata._coverage.project.model import Report
    from profdata._pipeline.project import Watch


def cov_html() -> Callable[[CovShowArguments, ShowOptions, Subject, FunctionFilter, Console], None]:
    """For `cov show -format=html`."""
    from profdata._cli.cov_html import show_html

    return show_html


def coverage_html() -> Callable[[str, Report, str, Sequence[str], Workers, Watch], None]:
    """For `coverage --html`."""
    from profdata._cli.coverage_html import write_html

    return write_html
