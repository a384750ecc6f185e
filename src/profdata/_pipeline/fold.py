"""The merge as a fold: add inputs to a partial result, combine two such results, finish one.

Threads and clusters take these same steps, so they write the same bytes.
"""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, amended, error
from profdata._base.functions import partial
from profdata._base.hints import Callable, NamedTuple, Sequence
from profdata._base.text import counted
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model, NameOf, Repeats
from profdata._core.settings import Settings
from profdata._io.inputs import Input
from profdata._labels.model import Labels
from profdata._labels.rules import LabelRules
from profdata._pipeline.decode import Decoder
from profdata._pipeline.families import DEFAULT_FAMILY, FAMILIES, noun_of, share_a_file
from profdata._pipeline.kinds import Kind, KindSum, is_only_comments, kind_of, without_clashes
from profdata._pipeline.left_out import CLASHING, DAMAGED, EMPTY, UNSELECTED, LeftOut, SkipLimit

FAILURE_MODES = ("any", "all", "warn")
"""A merge fails if any input is bad, only if all are, or never."""

POSITIONS = 1 << 32
"""Input number N has the position N * POSITIONS. The members of an archive count on from there."""

Advance = Callable[[int, int, int], None]
"""Takes the files and the bytes just done, and how many more files there are than was known."""

Take = Callable[[Sequence[str], Model, int], None]
"""Takes the names of inputs, their model and their weight."""


class FoldOptions(NamedTuple):
    """What every thread and every machine of one merge must know."""

    family: str | None = None
    """Inputs of other families are refused."""
    failure_mode: str = "any"
    labels: LabelRules = LabelRules()
    settings: Settings = Settings()
    take: Take | None = None
    """Gets the good inputs in place of the sum, on any thread."""
    takes_sums: bool = False
    """Whether `take` may get several runs of one module added up."""
    max_skipped: SkipLimit | None = None


class Partial:
    """The sum of some of the inputs. Each is known by its position among all of them."""

    def __init__(self) -> None:
        self.kinds: dict[Kind, KindSum] = {}
        self.inputs = 0
        self.left_out = LeftOut()
        self.member_names: dict[int, str] = {}
        self.warnings: list[tuple[int, Diagnostic]] = []

    def absorb(self, other: Partial) -> Partial:
        """Add `other`, which must not be used afterwards. No order or grouping matters."""
        for kind, total in other.kinds.items():
            if self.kinds.setdefault(kind, total) is not total:
                self.kinds[kind].absorb(total)
        self.inputs += other.inputs
        self.left_out.absorb(other.left_out)
        self.member_names |= other.member_names
        self.warnings += other.warnings
        return self


def combined(partials: list[Partial], workers: Workers) -> Partial:
    """The sum of all, added up in pairs."""
    while len(partials) > 1:
        pairs = zip(partials[::2], partials[1::2], strict=False)
        odd = partials[len(partials) // 2 * 2 :]
        partials = workers.run_all([partial(a.absorb, b) for a, b in pairs]) + odd
    return partials[0]


class _RepeatedInputs:
    """Consecutive inputs of one weight that repeat an earlier input but for their counts."""

    def __init__(self, repeats: Repeats, total: KindSum, weight: int, take: Take | None) -> None:
        self.total = total
        self._repeats = repeats
        self._weight = weight
        self._take = take
        self._names: list[str] = []
        self._last_position: int | None = None

    def takes(self, name: str, content: memoryview, weight: int, position: int) -> bool:
        """Add the input, if it is one more of them."""
        if weight != self._weight or not self._repeats.take(content):
            return False
        self._last_position = position
        if self._take:
            self._names.append(name)
        return True

    def end(self) -> None:
        """Hand their sum on, in the place of the last of them."""
        if self._last_position is None:
            return
        model = self._repeats.model()
        if self._take:
            self._take(self._names, model, self._weight)
        else:
            self.total.sums[model.family].add(model, self._weight, self._last_position)


class Accumulator:
    """Adds inputs to one partial result. A bad one adds nothing.

    Their positions must ascend, unless the options have a `take`.
    """

    def __init__(
        self, options: FoldOptions, workers: Workers = ONE_THREAD, *, is_lone: bool = False
    ) -> None:
        self._partial = Partial()
        self._options = options
        self._decoder = Decoder(options.family, options.settings, workers, is_lone=is_lone)
        self._repeated: _RepeatedInputs | None = None

    @property
    def partial(self) -> Partial:
        """All that was added so far. Setting it makes the next inputs go to another result.

        After either, the next input is decoded in full, so do not ask for it after each one.
        """
        self._add_repeated()
        return self._partial

    @partial.setter
    def partial(self, other: Partial) -> None:
        self._add_repeated()
        self._partial = other

    def add(
        self, name: str, content: object, weight: int, position: int, is_followed: bool = False
    ) -> None:
        """Add one input. `content` is its bytes, its models, or why it could not be read.

        `is_followed` says that the next input is likely to be a run of the same program.
        """
        self._partial.inputs += 1
        repeated = self._repeated
        if (
            repeated
            and isinstance(content, memoryview)
            and repeated.takes(name, content, weight, position)
        ):
            self._count_in(repeated.total, {}, position)
            return
        self._add_repeated()
        warnings: list[Diagnostic] = []
        try:
            models = self._load(name, content, warnings.append)
            if not models:
                self._partial.left_out.by_reason[EMPTY].add(position)
                return
            if not self._options.labels.selects(models[0].labels, warnings):
                self._partial.left_out.by_reason[UNSELECTED].add(position)
                return
            self._refuse_excessive_counts(warnings)
        except ProfileError as problem:
            self._partial.left_out.by_reason[DAMAGED].add(position)
            self._partial.warnings.append((position, problem.diagnostic))
            return
        for warning in warnings:
            self._partial.warnings.append((position, warning))
        total = self._sum_for(models)
        self._count_in(total, models[0].labels, position)
        take = self._options.take
        is_plain = not (warnings or models[0].labels) and (self._options.takes_sums or not take)
        if (
            is_plain
            and isinstance(content, memoryview)
            and (repeats := self._decoder.repeats(content, is_followed))
        ):
            self._repeated = _RepeatedInputs(repeats, total, weight, take)
            # A sum is no more work for `take` than one run, so this run waits for the next ones.
            if take and self._repeated.takes(name, content, weight, position):
                return
        self._add_models(total, name, models, weight, position)

    def _add_repeated(self) -> None:
        repeated, self._repeated = self._repeated, None
        if repeated:
            repeated.end()

    def _load(self, name: str, content: object, warn: Warn) -> Sequence[Model]:
        if isinstance(content, memoryview):
            return self._decoder.decode(content, name, warn)
        if isinstance(content, Diagnostic):
            raise ProfileError(content)
        assert isinstance(content, list)
        return content

    def _refuse_excessive_counts(self, warnings: list[Diagnostic]) -> None:
        for warning in warnings:
            if warning.code == "excessive-count" and self._options.failure_mode != "warn":
                hint = "--failure-mode=warn merges such a value as it is"
                raise ProfileError(amended(warning, hint=hint))

    def _sum_for(self, models: Sequence[Model]) -> KindSum:
        # If any bad input fails the merge, inputs of all kinds can share one sum, which reports a
        # clash when it finishes. Otherwise each kind needs its own: see `kinds.py`.
        is_shared = self._options.failure_mode == "any" or self._options.take
        kind = () if is_shared else kind_of(models)
        return self._partial.kinds.get(kind) or self._partial.kinds.setdefault(kind, KindSum())

    def _add_models(
        self, total: KindSum, name: str, models: Sequence[Model], weight: int, position: int
    ) -> None:
        for model in models:
            if self._options.take:
                self._options.take([name], model, weight)
                continue
            family = model.family
            if family not in total.first_of_family and not is_only_comments(model):
                total.first_of_family[family] = position
            if family not in total.sums:
                total.sums[family] = FAMILIES[family].load().new_sum(self._decoder.context)
            total.sums[family].add(model, weight, position)

    def _count_in(self, total: KindSum, labels: Labels, position: int) -> None:
        total.inputs.add(position)
        total.labels.add(labels, position, self._options.labels)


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

    said: set[Diagnostic] = set()
    for position, warning in sorted(total.warnings, key=lambda placed: placed[0]):
        # A warning about another file, such as a binary, comes with each input that needs it.
        if warning not in said or warning.file == name_of(position):
            warn(warning)
        said.add(warning)
    choice = inputs[0].choice if inputs else None
    for warning in choice.warnings() if choice else ():
        warn(warning)
    left_out = total.left_out
    kept = without_clashes(total.kinds.items(), left_out.by_reason[CLASHING], name_of, warn)
    unchosen = choice.left_out if choice else ()
    _check_failures(total, kept.inputs.count, bool(unchosen), options)
    left_out.report(total.inputs, unchosen, options.max_skipped, name_of, warn)
    labels = kept.labels.finish(options.labels, name_of, warn)
    sums = [
        kept.sums.get(family) or FAMILIES[family].load().new_sum(Decoder().context)
        for family in _families(kept, name_of) or [options.family or DEFAULT_FAMILY]
    ]
    return [each.finish(name_of, warn, workers).with_labels(labels) for each in sums]


def _families(total: KindSum, name_of: NameOf) -> list[str]:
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


def _check_failures(total: Partial, merged: int, unchosen: bool, options: FoldOptions) -> None:
    """Raise if nothing was selected, or if the failure mode does not allow the damaged inputs."""
    empty, damaged, unselected = (
        total.left_out.by_reason[reason].count for reason in (EMPTY, DAMAGED, UNSELECTED)
    )
    if options.labels.select and not merged and not damaged:
        raise options.labels.none_selected(total.inputs)
    if unchosen and total.inputs == empty:
        raise error("no-inputs", "no input is left: every profile was passed over by name")
    if not damaged or options.failure_mode == "warn":
        return
    # As in llvm-profdata, an empty file is a good input.
    good = merged + (0 if options.labels.select else empty)
    tally = f"{damaged:,} of {counted(total.inputs - unselected, 'input')} could not be read"
    if not good:
        raise error("bad-inputs", f"no profile can be merged: {tally}")
    if options.failure_mode == "any":
        raise error(
            "bad-inputs",
            f"no profile can be merged: {tally}; {good:,} {'is' if good == 1 else 'are'} good",
            hint="--failure-mode=all goes on without the bad ones",
        )
