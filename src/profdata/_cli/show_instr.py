"""`profdata show` for an instrumentation profile."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, error
from profdata._base.functions import partial
from profdata._base.hints import TYPE_CHECKING, Callable, Iterable
from profdata._base.text import to_bytes
from profdata._cli.console import Console, ReportPart
from profdata._cli.operands import speller
from profdata._cli.options.show import ShowArguments
from profdata._core.summary import DEFAULT_CUTOFFS
from profdata._instr.model.kinds import VALUE_KINDS
from profdata._instr.model.profile import InstrModel
from profdata._instr.reports.choice import Choice, Query
from profdata._instr.reports.show import show_records, show_text
from profdata._instr.settings import InstrReading
from profdata._pipeline.reading import Operand

if TYPE_CHECKING:
    from profdata._instr.formats import text
    from profdata._instr.reports import show_json
else:
    text = optional.later("profdata._instr.formats.text")
    show_json = optional.later("profdata._instr.reports.show_json")

_KIND_NUMBERS = {kind.name: number for number, kind in enumerate(VALUE_KINDS)}


def report(arguments: ShowArguments, operand: Operand, console: Console) -> list[ReportPart]:
    """The text or the JSON of the report, in pieces."""
    _check(arguments, console)
    operand.read_with(InstrReading(with_names=arguments.prints_names))
    choice = Choice(operand.model(InstrModel), _query(arguments))
    if arguments.function and not arguments.all_functions and not len(choice.named):
        message = f"no function's name contains '{arguments.function}'"
        console.warn(Diagnostic("no-match", message, file=operand.name))
    if arguments.show_format == "json":
        return [show_json.show_json(choice)]
    if arguments.text:
        return [show_records(choice, text.encode_records).view()]
    return [partial(_write_each, show_text(choice, console.warn, operand.workers))]


def _write_each(pieces: Iterable[memoryview], write: Callable[[bytes | memoryview], None]) -> None:
    for piece in pieces:
        write(piece)


def _check(arguments: ShowArguments, console: Console) -> None:
    if arguments.show_format == "yaml":
        raise error("bad-option", "YAML output is not supported for instr profiles")
    if arguments.text and (arguments.demangle or arguments.show_format == "json"):
        other = "--demangle" if arguments.demangle else "JSON"
        raise error("bad-option", f"--text prints a profile, and cannot be combined with {other}")
    if (cutoff := arguments.profile_summary_cutoff_hot) > (largest := DEFAULT_CUTOFFS[-1]):
        message = f"Desired percentile exceeds the maximum cutoff: {cutoff} > {largest}"
        raise error("bad-option", message)
    if arguments.all_functions and arguments.function:
        console.warn(Diagnostic("idle-option", "-function argument ignored: showing all functions"))


def _query(arguments: ShowArguments) -> Query:
    kinds = {
        "indirect_call": arguments.ic_targets,
        "vtable": arguments.show_vtables,
        "memop_size": arguments.memop_sizes,
    }
    cutoffs = [cutoff for group in arguments.detailed_summary_cutoffs for cutoff in group]
    needs_percentiles = arguments.detailed_summary or arguments.show_format == "json"
    return Query(
        all_functions=arguments.all_functions,
        function=to_bytes(arguments.function or ""),
        context_sensitive=arguments.showcs,
        value_cutoff=arguments.value_cutoff,
        list_below_cutoff=arguments.list_below_cutoff,
        covered=arguments.covered,
        top=arguments.topn,
        hot=arguments.hot_func_list,
        counts=arguments.counts,
        value_kinds=[_KIND_NUMBERS[kind] for kind, wanted in kinds.items() if wanted],
        detailed_summary=arguments.detailed_summary,
        cutoffs=cutoffs or (DEFAULT_CUTOFFS if needs_percentiles else ()),
        binary_ids=arguments.binary_ids,
        version=arguments.profile_version,
        traces=arguments.temporal_profile_traces,
        spell=speller(arguments),
        hot_cutoff=arguments.profile_summary_cutoff_hot,
        hot_count=arguments.profile_summary_hot_count,
    )
