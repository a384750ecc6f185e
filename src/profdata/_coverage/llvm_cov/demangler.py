"""Runs the program that `-Xdemangler` names."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Callable, Sequence
from profdata._coverage.views import Coverage, Function


def demangler(command: Sequence[str], coverage: Coverage, warn: Warn) -> Callable[[bytes], bytes]:
    """The command reads one name a line, and must write as many lines. It runs once."""
    if not command:
        return bytes
    functions = (Function(coverage, number) for number in range(len(coverage.functions)))
    names = [name for name in dict.fromkeys(each.name for each in functions) if b"\n" not in name]
    listing = b"".join(name + b"\n" for name in names)
    try:
        done = optional.subprocess.run(command, input=listing, capture_output=True, check=False)
    except OSError as cause:
        message = f"Could not find the demangler! {cause.strerror}"
        raise error("demangler-failed", message, file=command[0]) from None
    answers = [line.rstrip() for line in done.stdout.split(b"\n") if line]
    if done.returncode or len(answers) != len(names):
        message = f"Demangler did not provide expected number of symbols: {len(answers):,} for "
        message += f"{len(names):,}, with status {done.returncode}; names stay mangled"
        warn(Diagnostic("demangler-failed", message, file=command[0]))
        return bytes
    plain = dict(zip(names, answers, strict=True))
    return lambda name: plain.get(name, name)
