"""The table of those parts of commands that only some options or families need.

Each is imported when it is asked for, which keeps a plain command's start short.
"""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import TYPE_CHECKING, Callable, Sequence
from profdata._cli.console import Console, ReportPart
from profdata._core.family import Model, Parts, Step, model_of
from profdata._io.inputs import Input
from profdata._memprof.settings import MemoryReading
from profdata._pipeline.families import noun_of

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any

    from profdata._base.workers import Workers
    from profdata._cli.cov import Subject
    from profdata._cli.options.common import MemoryArguments, NamesArguments
    from profdata._cli.options.cov import CovShowArguments
    from profdata._cli.options.merge import MergeArguments
    from profdata._cli.options.overlap import OverlapArguments
    from profdata._cli.options.show import ShowArguments
    from profdata._cli.progress import Progress
    from profdata._coverage.llvm_cov.annotated import ShowOptions
    from profdata._coverage.llvm_cov.filters import FunctionFilter
    from profdata._coverage.project.model import Report
    from profdata._instr.formats.correlation.correlator import Correlator
    from profdata._pipeline.merging import Fold
    from profdata._pipeline.project import Watch
    from profdata._pipeline.reading import Operand


def correlator(arguments: MergeArguments, warn: Warn) -> Correlator | None:
    """For `merge` with the options of correlation."""
    from profdata._cli.correlation import given_correlator

    return given_correlator(arguments, warn)


def missing_first_stage(models: Sequence[Model]) -> list[Diagnostic]:
    """For a merge of instrumentation profiles."""
    from profdata._instr.model.profile import InstrModel
    from profdata._instr.ops import consumers

    return consumers.missing_first_stage(model_of(InstrModel, models))


def memory_reading(arguments: MemoryArguments) -> MemoryReading:
    """For the options that name the binaries of raw memory profiles."""
    if not (arguments.profiled_binary or arguments.debug_file_directory or arguments.debuginfod):
        return MemoryReading()
    from profdata._cli.memory import given_binaries

    return MemoryReading(given_binaries(arguments))


def random_hotness(seed: int, console: Console) -> Step:
    """For `merge --memprof-random-hotness`."""
    from profdata._cli import memory

    return memory.random_hotness(seed, console)


def cov_html() -> Callable[[CovShowArguments, ShowOptions, Subject, FunctionFilter, Console], None]:
    """For `cov show -format=html`."""
    from profdata._cli.cov_html import show_html

    return show_html


def coverage_html() -> Callable[[str, Report, str, Sequence[str], Workers, Watch], None]:
    """For `coverage --html`."""
    from profdata._cli.coverage_html import write_html

    return write_html


def transforms(arguments: MergeArguments, inputs: Sequence[Input], console: Console) -> list[Step]:
    """For `merge` with options that change the merged profile."""
    from profdata._cli.transforms import read_transforms

    return read_transforms(arguments, inputs, console)


def with_names(
    arguments: NamesArguments, models: Sequence[Model], console: Console
) -> Sequence[Model]:
    """For a report with `--names-from`. Without that option, nothing changes."""
    if not arguments.names_from:
        return models
    from profdata._cli import names_from

    return names_from.with_names(arguments.names_from, models, console)


def release_of(compiler: str) -> float:
    """For `merge --for-compiler`."""
    from profdata._pipeline import compilers

    return compilers.release_of(compiler)


def cluster(address: str) -> AbstractContextManager[Fold]:
    """For `merge --scheduler`."""
    from profdata._cli.scheduler import fold_on_scheduler

    return fold_on_scheduler(address)


def progress(inputs: Sequence[Input], warn: Warn) -> Progress:
    """For long work on a terminal."""
    from profdata._cli.progress import Progress

    return Progress(inputs, warn)


def show_debug_info(path: str, arguments: ShowArguments, console: Console) -> None:
    """For `show --debug-info`."""
    from profdata._cli.show_debug_info import show_debug_info

    show_debug_info(path, arguments, console)


def show_report(family: str) -> Callable[[ShowArguments, Operand, Console], Sequence[ReportPart]]:
    """What `show` prints of this family."""
    match family:
        case "instr":
            from profdata._cli import show_instr

            return show_instr.report
        case "sample":
            from profdata._cli import show_sample

            return show_sample.report
        case "memory":
            from profdata._cli import show_memory

            return show_memory.report
    raise error("wrong-family", f"show has no report on {noun_of(family)}")


def overlap_report(family: str) -> Callable[[OverlapArguments, Any, Any, Console], Parts]:
    """What `overlap` prints of two models of this family."""
    match family:
        case "instr":
            from profdata._cli import overlap_instr

            return overlap_instr.report
        case "sample":
            from profdata._cli import overlap_sample

            return overlap_sample.report
    raise error("wrong-family", f"overlap cannot measure {noun_of(family)}")
