"""`--names-from`, as `merge`, `show`, `diff` and `export` take it."""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._cli.console import Console
from profdata._core.family import Model, Step
from profdata._sample.formats.name_sources import strings_in
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.unhashing import RestoredNames, with_names_to_show


def merge_step(paths: Sequence[str], allow_loss: bool) -> Step:
    """The step that restores names. The files are read now, so that a wrong path fails early."""
    return RestoredNames(_strings(paths), allow_loss)


def with_names(paths: Sequence[str], models: Sequence[Model], console: Console) -> Sequence[Model]:
    """The profiles of one report, which are of one family, with the names that the files have."""
    samples = [model for model in models if isinstance(model, SampleModel)]
    if not samples:
        return models
    strings = _strings(paths)
    if not any(model.hashed for model in samples):
        console.warn_of_idle("names-from", "on a profile with names")
    return [with_names_to_show(model, strings, console.warn) for model in samples]


def _strings(paths: Sequence[str]) -> list[bytes]:
    return [block for path in paths for block in strings_in(path)]
