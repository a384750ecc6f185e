"""`--cs`, as `diff` and `export` take it."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic
from profdata._cli.console import Console
from profdata._core.family import Model
from profdata._instr.model.kinds import IR, flag_names
from profdata._instr.model.profile import InstrModel


def warn_of_missing_stage(model: Model, name: str, console: Console) -> None:
    """Warn if `--cs` was given for a profile that has no context-sensitive records."""
    if not isinstance(model, InstrModel) or "context-sensitive" in flag_names(model.flags):
        return
    if model.flags & IR.mask:
        message = "--cs selects nothing, because the profile is not context-sensitive"
        console.warn(Diagnostic("no-counts", message, file=name))
    else:
        console.warn_of_idle("cs", f"on {name}, a front-end profile")
