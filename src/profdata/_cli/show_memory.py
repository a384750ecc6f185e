"""`profdata show` for memory profiles."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._cli.console import Console
from profdata._cli.options.show import ShowArguments
from profdata._core.family import Parts
from profdata._memprof.formats.write_yaml import yaml_parts
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.versions import OPTIONAL_YAML_LISTS_SINCE
from profdata._memprof.reports.listing import raw_listing
from profdata._pipeline.reading import Operand

# They choose among functions by name or by count, and a memory profile has neither.
_IDLE = ("function", "counts", "topn", "hot-func-list", "detailed-summary", "demangle")


def report(arguments: ShowArguments, operand: Operand, console: Console) -> Parts:
    """As llvm-profdata 22: a listing of a raw file, and YAML of anything else."""
    if arguments.show_format == "json":
        raise error("bad-option", "JSON output is not supported for MemProf")
    model = operand.model(MemoryModel)
    for name in dict.fromkeys(option.name for option in arguments.given):
        if name in _IDLE:
            console.warn_of_idle(name, "on a memory profile")
    if model.process:
        return list(raw_listing(model, model.process))
    return list(yaml_parts(model, OPTIONAL_YAML_LISTS_SINCE))
