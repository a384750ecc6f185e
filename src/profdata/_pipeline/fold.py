"""The merge as a fold: start a partial result, combine two, finish one.

Threads and clusters run these same steps, so they write the same bytes.
"""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._base.teamwork import Teamwork
from profdata._base.text import counted
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.merge import InstrSum, NameOf
from profdata._instr.ops.traces import TraceLimits
from profdata._io.contents import Content
from profdata._io.inputs import Input
from profdata._labels.rules import LabelRules, LabelSum
from profdata._pipeline.decode import Decoder
from profdata._pipeline.families import FAMILY_NOUNS, Family, Model

if TYPE_CHECKING:
    from typing import Literal, TypeAlias

    from profdata._instr.formats.correlation.correlator import Correlator
    from profdata._sample.ops.merge import SampleSum

FailureMode: TypeAlias = 'Literal["any", "all", "warn"]'
FAILURE_MODES: tuple[FailureMode, ...] = ("any", "all", "warn")
# Each input has this many positions, for the members of an archive.
POSITIONS = 1 << 32


class FoldOptions(NamedTuple):
    family: Family | None = None
    failure_mode: FailureMode = "any"
    trace_limits: TraceLimits = TraceLimits()
    labels: LabelRules = LabelRules()
    correlator: Correlator | None = None


class Partial:
    """The sum of some of the inputs. Each is known by its position among all of them."""

    def __init__(self) -> None:
        self.instr: InstrSum | None = None
        self.sample: SampleSum | None = None
        self.first_of_family: dict[Family, int] = {}
        self.inputs = 0
        self.member_names: dict[int, str] = {}
        self.warnings: list[tuple[int, Diagnostic]] = []
        self.failures = 0
        self.labels = LabelSum()
        self.unselected = 0

    def absorb(self, other: Partial) -> Partial:
        """Associative and commutative. `other` is spent afterwards."""
        if self.instr and other.instr:
            self.instr.absorb(other.instr)
        if self.sample and other.sample:
            self.sample.absorb(other.sample)
        self.instr = self.instr or other.instr
        self.sample = self.sample or other.sample
        for family, position in other.first_of_family.items():
            self.first_of_family[family] = min(position, self.first_of_family.get(family, position))
        self.inputs += other.inputs
        self.member_names |= other.member_names
        self.warnings += other.warnings
        self.failures += other.failures
        self.labels.absorb(other.labels)
        self.unselected += other.unselected
        return self


class Worker:
    """Adds inputs, in ascending position, to one partial result. A bad one adds nothing."""

    def __init__(self, options: FoldOptions, team: Teamwork) -> None:
        self.partial = Partial()
        self.team = team
        self._options = options
        self._decoder = Decoder(options.family, options.correlator, team)

    def add(self, name: str, content: Content, weight: int, position: int) -> None:
        self.partial.inputs += 1
        warnings: list[Diagnostic] = []
        try:
            model = self._load(name, content, warnings.append)
            if not self._options.labels.selects(model.labels if model else {}, warnings):
                self.partial.unselected += 1
                return
            self._refuse_wild_counts(warnings)
        except ProfileError as problem:
            self.partial.failures += 1
            self.partial.warnings.append((position, problem.diagnostic))
            return
        for warning in warnings:
            self.partial.warnings.append((position, warning))
        if model is not None:
            self._add_model(model, weight, position)

    def _load(self, name: str, content: Content, warn: Warn) -> Model | None:
        if isinstance(content, memoryview):
            return self._decoder.decode(content, name, warn)
        if isinstance(content, Diagnostic):
            raise ProfileError(content)
        return content

    def _refuse_wild_counts(self, warnings: list[Diagnostic]) -> None:
        for warning in warnings:
            if warning.code == "excessive-count" and self._options.failure_mode != "warn":
                warning.hint = "--failure-mode=warn merges such a value as it is"
                raise ProfileError(warning)

    def _add_model(self, model: Model, weight: int, position: int) -> None:
        partial = self.partial
        if model.labels or self._options.labels.require_same:
            partial.labels.add(model.labels, position, self._options.labels)
        if isinstance(model, InstrModel):
            # Text that is all comments passes for this family, and may be of either.
            if "instr" not in partial.first_of_family and (model.function_count or model.flags):
                partial.first_of_family["instr"] = position
            partial.instr = partial.instr or InstrSum(
                self._decoder.names, self._options.trace_limits
            )
            partial.instr.add(model, weight, position)
        else:
            partial.first_of_family.setdefault("sample", position)
            partial.sample = partial.sample or _new_sample_sum()
            partial.sample.add(model, weight, position)


def _new_sample_sum() -> SampleSum:
    from profdata._sample.ops.merge import SampleSum

    return SampleSum()


def finish(partial: Partial, inputs: Sequence[Input], options: FoldOptions, warn: Warn) -> Model:
    """Replay the warnings in input order, then give the merged profile or the reason for none."""

    def name_of(position: int) -> str:
        return partial.member_names.get(position) or inputs[position // POSITIONS].name

    for _, warning in sorted(partial.warnings, key=lambda placed: placed[0]):
        warn(warning)
    selected = partial.inputs - partial.unselected
    if partial.unselected and not selected:
        raise options.labels.none_selected(partial.unselected)
    _judge_failures(partial.failures, selected, options.failure_mode, warn)
    labels = partial.labels.finish(options.labels, name_of, warn)
    return _total(partial, options, name_of, warn)._replace(labels=labels)


def _total(partial: Partial, options: FoldOptions, name_of: NameOf, warn: Warn) -> Model:
    if len(partial.first_of_family) > 1:
        examples = sorted(partial.first_of_family.items())
        raise error(
            "mixed-families",
            "cannot merge profiles of two families: "
            + ", and ".join(f"{name_of(at)} is {FAMILY_NOUNS[family]}" for family, at in examples),
        )
    if partial.sample or options.family == "sample":
        return (partial.sample or _new_sample_sum()).finish(name_of, warn)
    return (partial.instr or InstrSum()).finish(name_of, warn)


def _judge_failures(failures: int, inputs: int, mode: FailureMode, warn: Warn) -> None:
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
