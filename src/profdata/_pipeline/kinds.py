"""Keeps the sums of inputs that cannot be added to each other apart.

A merge that goes on past bad inputs leaves out those whose kind clashes with an earlier one's. No
thread can know which that is, so each kind has its own sum until the end.
"""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Any, Iterable, Sequence
from profdata._base.text import counted
from profdata._core.family import Model, NameOf, Sum
from profdata._labels.rules import LabelSum
from profdata._pipeline.families import DEFAULT_FAMILY, noun_of, share_a_file
from profdata._pipeline.left_out import SomeInputs

Kind = tuple[tuple[str, tuple[tuple[str, bool], ...]], ...]
"""Each family of an input, with its traits. The empty kind clashes with none."""


class KindSum:
    """The sum of the inputs of one kind."""

    def __init__(self) -> None:
        self.sums: dict[str, Sum[Any]] = {}
        self.first_of_family: dict[str, int] = {}
        self.labels = LabelSum()
        self.inputs = SomeInputs()

    def absorb(self, other: KindSum) -> None:
        """Add `other`, which must not be used afterwards."""
        for family, total in other.sums.items():
            if self.sums.setdefault(family, total) is not total:
                self.sums[family].absorb(total)
        for family, position in other.first_of_family.items():
            self.first_of_family[family] = min(position, self.first_of_family.get(family, position))
        self.labels.absorb(other.labels)
        self.inputs.absorb(other.inputs)


def is_only_comments(model: Model) -> bool:
    """Whether the model may come from text with nothing but comments, which fits any family."""
    is_empty = not model.function_count and model.kind_names in ((), ("front-end",))
    return is_empty and model.family == DEFAULT_FAMILY


def kind_of(models: Sequence[Model]) -> Kind:
    """A model may have `traits`: pairs of a description and whether it has that.

    Two profiles of one family cannot be added if they have a trait with different answers.
    """
    return tuple(
        (model.family, getattr(model, "traits", ()) if model.function_count else ())
        for model in models
        if not is_only_comments(model)
    )


def without_clashes(
    kinds: Iterable[tuple[Kind, KindSum]], clashing: SomeInputs, name_of: NameOf, warn: Warn
) -> KindSum:
    """The sum of each kind that fits those before it. The other inputs are added to `clashing`."""
    total = KindSum()
    taken: list[tuple[Kind, str]] = []
    for kind, part in sorted(kinds, key=lambda pair: pair[1].inputs.first):
        name = name_of(part.inputs.first[0])
        clash = next(filter(None, (_clash(kind, *earlier) for earlier in taken)), None)
        if clash:
            code, message = clash
            if part.inputs.count > 1:
                message += f"; {counted(part.inputs.count, 'input')} of this kind are left out"
            warn(Diagnostic(code, message, file=name))
            clashing.absorb(part.inputs)
        else:
            taken.append((kind, name))
            total.absorb(part)
    return total


def fitting_kinds(kinds: Iterable[Kind]) -> list[Kind]:
    """The kinds that `without_clashes` will keep. `kinds` are in the order of their inputs."""
    taken: list[Kind] = []
    for kind in dict.fromkeys(kinds):
        if not any(_clash(kind, earlier, "") for earlier in taken):
            taken.append(kind)
    return taken


def _clash(kind: Kind, earlier: Kind, earlier_name: str) -> tuple[str, str] | None:
    """The code and the message, if the two cannot be added."""
    for family, traits in kind:
        for other_family, other_traits in earlier:
            if not share_a_file(family, other_family):
                both = f"this is {noun_of(family)}, and {earlier_name} is {noun_of(other_family)}"
                return "mixed-families", f"cannot merge profiles of two families: {both}"
            for trait, has in traits if family == other_family else ():
                if (trait, not has) in other_traits:
                    here, there = ("has", "does not") if has else ("lacks", "has it")
                    both = f"this one {here} {trait}, and {earlier_name} {there}"
                    return "incompatible-kinds", f"cannot merge profiles of two kinds: {both}"
    return None
