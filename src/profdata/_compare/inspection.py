"""What can be said of one file, whole or not."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic
from profdata._base.hints import Mapping, NamedTuple, Sequence
from profdata._core.origin import Origin
from profdata._labels.model import Labels


class Inspection(NamedTuple):
    """A damaged file keeps what its header says. An empty one has no `origin` and no `problem`."""

    file: str
    family: str | None = None
    family_adjective: str = ""
    origin: Origin | None = None
    kind: tuple[str, ...] = ()
    functions: int | None = None
    binary_ids: tuple[bytes, ...] = ()
    labels: Labels = {}
    several_hashes: Mapping[bytes, Sequence[int]] = {}
    """The names that have more than one hash within the file."""
    memory: Mapping[str, int | None] = {}
    """The figures of a memory profile."""
    problem: Diagnostic | None = None
    warnings: tuple[Diagnostic, ...] = ()
