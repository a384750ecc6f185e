"""The steps of a merge, in their order."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Warn
from profdata._base.hints import TYPE_CHECKING, NamedTuple, Sequence
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model, Step
from profdata._io.inputs import Input, PackedInputs
from profdata._pipeline.fold import Advance, FoldOptions, finish
from profdata._pipeline.threads import Fold as Fold
from profdata._pipeline.threads import fold_on_threads

if TYPE_CHECKING:
    from profdata._pipeline import weighing
else:
    weighing = optional.later("profdata._pipeline.weighing")


class MergeOptions(NamedTuple):
    """Everything that a merge needs besides its inputs."""

    fold: FoldOptions = FoldOptions()
    workers: Workers = ONE_THREAD
    steps: Sequence[Step] = ()
    """Applied to the sum, in this order."""
    add_up: Fold = fold_on_threads
    normalize: bool = False
    """Scale each operand to the total of the largest one, before its weight."""


def merge_inputs(
    inputs: Sequence[Input], options: MergeOptions, warn: Warn, advance: Advance | None = None
) -> list[Model]:
    """One profile for each family among the inputs; there is at least one."""
    if isinstance(inputs, PackedInputs) and (options.normalize or inputs.fractions):
        scales = weighing.Weighing(options.add_up, inputs, options.fold, options.workers, advance)
        total = scales.normalised() if options.normalize else scales.by_weight()
    else:
        total = options.add_up(inputs, options.fold, options.workers, advance, None)
    models = finish(total, inputs, options.fold, warn, options.workers)
    for step in options.steps:
        models = [step.apply(model, warn) for model in models]
    return models
