"""`profdata show` for memory profiles."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, error
from profdata._base.hints import Sequence
from profdata._base.text import to_bytes
from profdata._cli.console import Console
from profdata._cli.options.show import ShowArguments
from profdata._compare.memory import names_in
from profdata._core.family import Parts
from profdata._core.name_matching import matching
from profdata._memprof.formats.write_yaml import yaml_parts
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.versions import OPTIONAL_YAML_LISTS_SINCE
from profdata._memprof.ops.merge import with_functions
from profdata._memprof.ops.naming import titles_of
from profdata._memprof.reports.listing import raw_listing
from profdata._pipeline.reading import Operand

# They are about counters and samples, or about names, which an indexed file lacks.
_IDLE = ("counts", "topn", "hot-func-list", "detailed-summary", "demangle")


def report(arguments: ShowArguments, operand: Operand, console: Console) -> Parts:
    """As llvm-profdata 22: a listing of a raw file, and YAML of anything else."""
    if arguments.show_format == "json":
        raise error("bad-option", "JSON output is not supported for MemProf")
    model = operand.model(MemoryModel)
    for name in dict.fromkeys(option.name for option in arguments.given):
        if name in _IDLE:
            console.warn_of_idle(name, "on a memory profile")
    if arguments.function and not arguments.all_functions:
        model = _chosen(model, arguments.function, arguments.profiled_binary, console)
    if model.process:
        return list(raw_listing(model, model.process))
    return list(yaml_parts(model, OPTIONAL_YAML_LISTS_SINCE))


def _chosen(
    model: MemoryModel, function: str, binaries: Sequence[str], console: Console
) -> MemoryModel:
    """Only the records whose names contain the text. Where names are not known, equal it."""
    text = to_bytes(function)
    titles = titles_of(model, [text, *names_in(binaries, model.records().guid.tolist())])
    meant = matching(titles.values(), lambda title: text in title)
    if not meant:
        hint = "an indexed file has only hashes: give a whole name, or --profiled-binary"
        message = f"no function's name contains '{function}'"
        console.warn(Diagnostic("no-match", message, hint=None if model.process else hint))
    chosen = with_functions(model, (guid for guid, title in titles.items() if title in meant))
    return chosen._replace(process=model.process)
