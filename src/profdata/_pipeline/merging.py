"""The steps of a merge, in their order."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from profdata._base.diagnostics import Warn
from profdata._base.hints import NamedTuple
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model, Step
from profdata._io.inputs import Input
from profdata._pipeline.fold import Advance, FoldOptions, Partial, finish
from profdata._pipeline.threads import fold_on_threads

Fold = Callable[[Sequence[Input], FoldOptions, Workers, Advance | None], Partial]
"""Adds the inputs up: on this machine's threads, or on a cluster."""


class MergeOptions(NamedTuple):
    """All that a merge is told, but for its inputs."""

    fold: FoldOptions = FoldOptions()
    workers: Workers = ONE_THREAD
    steps: Sequence[Step] = ()
    """Applied to the sum, in this order."""
    add_up: Fold = fold_on_threads


def merge_inputs(
    inputs: Sequence[Input], options: MergeOptions, warn: Warn, advance: Advance | None = None
) -> list[Model]:
    """One profile for each family among the inputs; there is at least one."""
    total = options.add_up(inputs, options.fold, options.workers, advance)
    models = finish(total, inputs, options.fold, warn, options.workers)
    for step in options.steps:
        models = [step.apply(model, warn) for model in models]
    return models
