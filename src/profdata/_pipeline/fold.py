"""The merge as a fold: add inputs to a partial result, combine two such results, finish one.

Threads and clusters take these same steps, so they write the same bytes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, amended, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._base.text import counted
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model, NameOf, Sum
from profdata._core.settings import Settings
from profdata._io.inputs import Input
from profdata._labels.rules import LabelRules, LabelSum
from profdata._pipeline.decode import Decoder
from profdata._pipeline.families import DEFAULT_FAMILY, FAMILIES, noun_of, share_a_file

if TYPE_CHECKING:
    from typing import Any

FAILURE_MODES = ("any", "all", "warn")
"""A merge fails if any input is bad, only if all are, or never."""

POSITIONS = 1 << 32
"""Input number N has the position N * POSITIONS. The members of an archive count on from there."""

Advance = Callable[[int, int, int], None]
"""Takes the files and the bytes just done, and how many more files there are than was known."""


class FoldOptions(NamedTuple):
    """What every thread and every machine of one merge must know."""

    family: str | None = None
    """Inputs of other families are refused."""
    failure_mode: str = "any"
    labels: LabelRules = LabelRules()
    settings: Settings = Settings()
    take: Callable[[str, Model, int], None] | None = None
    """Gets each good input's name, model and weight in place of the sum, on any thread."""


class Partial:
    """The sum of some of the inputs. Each is known by its position among all of them."""

    def __init__(self) -> None:
        self.sums: dict[str, Sum[Any]] = {}
        self.first_of_family: dict[str, int] = {}
        self.inputs = 0
        self.member_names: dict[int, str] = {}
        self.warnings: list[tuple[int, Diagnostic]] = []
        self.failures = 0
        self.labels = LabelSum()
        self.unselected = 0

    def absorb(self, other: Partial) -> Partial:
        """Associative and commutative. `other` must not be used afterwards."""
        for family, total in other.sums.items():
            if self.sums.setdefault(family, total) is not total:
                self.sums[family].absorb(total)
        for family, position in other.first_of_family.items():
            self.first_of_family[family] = min(position, self.first_of_family.get(family, position))
        self.inputs += other.inputs
        self.member_names |= other.member_names
        self.warnings += other.warnings
        self.failures += other.failures
        self.labels.absorb(other.labels)
        self.unselected += other.unselected
        return self


def combined(partials: list[Partial], workers: Workers) -> Partial:
    """The sum of all, added up in pairs."""
    while len(partials) > 1:
        pairs = zip(partials[::2], partials[1::2], strict=False)
        odd = partials[len(partials) // 2 * 2 :]
        partials = workers.run_all([partial(a.absorb, b) for a, b in pairs]) + odd
    return partials[0]


class Accumulator:
    """Adds inputs, in ascending position, to one partial result. A bad one adds nothing."""

    def __init__(self, options: FoldOptions, workers: Workers = ONE_THREAD) -> None:
        self.partial = Partial()
        self._options = options
        self._decoder = Decoder(options.family, options.settings, workers)

    def add(self, name: str, content: object, weight: int, position: int) -> None:
        """`content` is a profile's bytes, its models, or the reason why it cannot be had."""
        self.partial.inputs += 1
        warnings: list[Diagnostic] = []
        try:
            models = self._load(name, content, warnings.append)
            if not self._options.labels.selects(models[0].labels if models else {}, warnings):
                self.partial.unselected += 1
                return
            self._refuse_wild_counts(warnings)
        except ProfileError as problem:
            self.partial.failures += 1
            self.partial.warnings.append((position, problem.diagnostic))
            return
        for warning in warnings:
            self.partial.warnings.append((position, warning))
        if models and (models[0].labels or self._options.labels.require_same):
            self.partial.labels.add(models[0].labels, position, self._options.labels)
        for model in models:
            if self._options.take:
                self._options.take(name, model, weight)
            else:
                self._add_model(model, weight, position)

    def _load(self, name: str, content: object, warn: Warn) -> Sequence[Model]:
        if isinstance(content, memoryview):
            return self._decoder.decode(content, name, warn)
        if isinstance(content, Diagnostic):
            raise ProfileError(content)
        assert isinstance(content, list)
        return content

    def _refuse_wild_counts(self, warnings: list[Diagnostic]) -> None:
        for warning in warnings:
            if warning.code == "excessive-count" and self._options.failure_mode != "warn":
                hint = "--failure-mode=warn merges such a value as it is"
                raise ProfileError(amended(warning, hint=hint))

    def _add_model(self, model: Model, weight: int, position: int) -> None:
        family, sums = model.family, self.partial.sums
        # Text that is all comments passes for the default family, but may have been meant as any.
        if model.function_count or family != DEFAULT_FAMILY:
            self.partial.first_of_family.setdefault(family, position)
        if family not in sums:
            sums[family] = FAMILIES[family].load().new_sum(self._decoder.context)
        sums[family].add(model, weight, position)


def finish(
    total: Partial,
    inputs: Sequence[Input],
    options: FoldOptions,
    warn: Warn,
    workers: Workers = ONE_THREAD,
) -> list[Model]:
    """Replay the warnings in input order, then give a merged profile for each family that came.

    Raises if the inputs, or too many bad ones among them, allow no result.
    """

    def name_of(position: int) -> str:
        return total.member_names.get(position) or inputs[position // POSITIONS].name

    for _, warning in sorted(total.warnings, key=lambda placed: placed[0]):
        warn(warning)
    selected = total.inputs - total.unselected
    if total.unselected and not selected:
        raise options.labels.none_selected(total.unselected)
    _judge_failures(total.failures, selected, options.failure_mode, warn)
    labels = total.labels.finish(options.labels, name_of, warn)
    sums = [
        total.sums.get(family) or FAMILIES[family].load().new_sum(Decoder().context)
        for family in _families(total, name_of) or [options.family or DEFAULT_FAMILY]
    ]
    return [each.finish(name_of, warn, workers).with_labels(labels) for each in sums]


def _families(total: Partial, name_of: NameOf) -> list[str]:
    """Those that the inputs had, in the order of their table. They must fit in one file."""
    families = [family for family in FAMILIES if family in total.first_of_family]
    for other in families:
        if not share_a_file(families[0], other):
            examples = (
                f"{name_of(total.first_of_family[family])} is {noun_of(family)}"
                for family in (families[0], other)
            )
            message = f"cannot merge profiles of two families: {', and '.join(examples)}"
            raise error("mixed-families", message)
    return families


def _judge_failures(failures: int, inputs: int, mode: str, warn: Warn) -> None:
    if not failures:
        return
    good = inputs - failures
    tally = f"{failures:,} of {counted(inputs, 'input')} could not be read"
    if mode == "any" and good:
        raise error(
            "bad-inputs",
            f"no profile can be merged: {tally}; {good:,} {'is' if good == 1 else 'are'} good",
            hint="--failure-mode=all goes on without the bad ones",
        )
    if mode != "warn" and not good:
        raise error("bad-inputs", f"no profile can be merged: {tally}")
    warn(Diagnostic("inputs-left-out", f"{tally}; merged the other {good:,}"))
