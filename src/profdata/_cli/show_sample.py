"""`profdata show` for sample profiles."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, InFile, error
from profdata._base.functions import cache, partial
from profdata._base.hints import Callable
from profdata._base.text import to_bytes
from profdata._cli import names_from
from profdata._cli.console import Console, ReportPart
from profdata._cli.operands import speller
from profdata._cli.options.common import DiscriminatorArguments
from profdata._cli.options.show import ShowArguments
from profdata._core.family import model_of
from profdata._core.name_matching import matching_otherwise
from profdata._core.summary_text import percentile_lines, summary_lines
from profdata._native.md5 import name_hash
from profdata._pipeline.reading import Operand
from profdata._sample.formats.decode import SampleDecoder
from profdata._sample.formats.section_list import section_list
from profdata._sample.model.profile import SampleModel, summarise
from profdata._sample.model.selection import functions_named, leaf_names
from profdata._sample.ops.discriminators import as_of_pass
from profdata._sample.reports import listing
from profdata._sample.reports.hot import hot_functions


def report(arguments: ShowArguments, operand: Operand, console: Console) -> list[ReportPart]:
    """The text or the JSON of the report, in pieces."""
    if arguments.show_format == "yaml":
        raise error("bad-option", "YAML output is not supported for sample profiles")
    name = operand.name
    if operand.content is not None and not operand.content:
        message = "Unrecognized sample profile encoding format: the file is empty"
        raise error("empty", message, file=name)
    if arguments.show_sec_info_only:
        return _sections(operand, console)

    @cache
    def named() -> SampleModel:
        stored = operand.model(SampleModel)
        return model_of(SampleModel, names_from.with_names(arguments.names_from, [stored], console))

    @cache
    def read(*wanted: bytes) -> SampleModel:
        # Names are restored in the whole profile, so that the files are searched only once.
        model = named() if arguments.names_from else operand.model(SampleModel, wanted or None)
        symbols = model.symbols[: arguments.profile_symbol_list_cutoff]
        model = model._replace(summary_by_context=arguments.summary_by_context, symbols=symbols)
        return as_asked(functions_named(model, wanted) if wanted else model, arguments, console)

    wanted = _wanted(arguments, console)
    model = read(*wanted)
    if wanted and not len(model.table):
        model = read(*matching_otherwise(leaf_names(read()), wanted[0].__eq__) or wanted)
    return [_functions(arguments, name, model, console), *_extras(arguments, model, read, console)]


def as_asked(
    model: SampleModel, arguments: DiscriminatorArguments, console: Console
) -> SampleModel:
    """The profile as a compiler sees it in the pass of `--fs-discriminator-pass`.

    It keeps the summary that its file stored, as it does in the compiler.
    """
    seen = as_of_pass(model, arguments.fs_discriminator_pass, arguments.profile_isfs, console.warn)
    return seen._replace(stored_summary=model.stored_summary)


def _sections(operand: Operand, console: Console) -> list[ReportPart]:
    with InFile(operand.name):
        table = SampleDecoder().section_table(operand.content) if operand.content else None
    if table is None:
        message = (
            "-show-sec-info-only is only supported for sample profile in extbinary format "
            "and is ignored for other formats."
        )
        console.warn(Diagnostic("idle-option", message))
        return []
    return [section_list(table)]


def _wanted(arguments: ShowArguments, console: Console) -> list[bytes]:
    """Each way in which the file may spell the function asked for. None, for all functions."""
    if not arguments.function:
        return []
    if arguments.all_functions:
        message = "-function argument ignored: showing all functions"
        console.warn(Diagnostic("idle-option", message))
        return []
    if arguments.show_format == "json":
        message = "the JSON format is supported only when all functions are to be printed"
        raise error("bad-option", message)
    function = to_bytes(arguments.function)
    bracketed = function.startswith(b"[") and function.endswith(b"]")
    if bracketed or b" @ " in function:
        return [function, _hashed_context(function[1:-1] if bracketed else function)]
    return [function]


def _hashed_context(context: bytes) -> bytes:
    *callers, leaf = context.split(b" @ ")
    calls = (caller.rpartition(b":") for caller in callers)
    frames = (b"%d:%b @ " % (name_hash(name), location) for name, _, location in calls)
    return b"[%b%d]" % (b"".join(frames), name_hash(leaf))


def _functions(
    arguments: ShowArguments, name: str, model: SampleModel, console: Console
) -> ReportPart:
    if arguments.show_format == "json":
        return partial(listing.write_json, model, speller(arguments))
    if len(model.table) or arguments.all_functions or not arguments.function:
        return partial(listing.write_functions, model, speller(arguments))
    console.warn(
        Diagnostic(
            "no-such-function",
            "the profile has no such function",
            file=name,
            function=arguments.function,
            hint="give the whole name; an inlined copy is listed under its caller",
        )
    )
    return listing.NO_FUNCTION


def _extras(
    arguments: ShowArguments, model: SampleModel, whole: Callable[[], SampleModel], console: Console
) -> list[bytes]:
    """`model` may hold only some of the functions."""
    extras = []
    if arguments.show_prof_sym_list:
        extras.append(listing.symbol_list(model.symbols, speller(arguments)))
    if arguments.detailed_summary:
        summary = model.stored_summary or summarise(whole())
        extras += [summary_lines(summary), percentile_lines(summary)]
    if arguments.hot_func_list or arguments.topn:
        extras.append(hot_functions(whole(), arguments.topn, console.warn, speller(arguments)))
    return extras
