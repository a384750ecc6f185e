"""What labels do in a merge: they choose inputs, guard against mixing, and are united."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, amended, error
from profdata._base.hints import NamedTuple
from profdata._base.text import counted
from profdata._core.family import NameOf
from profdata._labels.model import DAMAGED, NEWER, Labels, normalised, replaced

_NAMED_FILES = 5
_NAMED_GROUPS = 10


class LabelRules(NamedTuple):
    """The options of a merge that concern labels."""

    select: Labels = {}
    """An input is merged if, for each of these keys, it has one of the values."""
    require_same: tuple[str, ...] = ()
    """The keys for which all inputs must have the same values."""
    drop: bool = False
    """Discard the inputs' labels."""
    given: Labels = {}
    """These replace the inputs' values."""

    def selects(self, labels: Labels, warnings: list[Diagnostic]) -> bool:
        """Whether an input with these labels is merged.

        Raises if that depends on its labels, and its `warnings` say that they could not be read.
        """
        if not self.select:
            return True
        for warning in warnings:
            if warning.code in (DAMAGED, NEWER) and not labels:
                hint = "--select cannot tell whether such an input belongs to the merge"
                raise ProfileError(amended(warning, hint=hint))
        return all(
            any(value in labels.get(key, ()) for value in values)
            for key, values in self.select.items()
        )

    def selection(self) -> str:
        """`select` in words."""
        return " and ".join(
            " or ".join(f"{key}={value}" for value in values) for key, values in self.select.items()
        )

    def none_selected(self, inputs: int) -> ProfileError:
        """The error for a merge of which `select` leaves nothing."""
        wanted = self.selection()
        return error(
            "none-selected",
            f"no profile can be merged: of {counted(inputs, 'input')}, none carries {wanted}",
            hint="'profdata label FILE' lists a file's labels; raw profiles have none",
        )


class LabelSum:
    """The labels of a merge in progress. No order or grouping of the inputs changes the result."""

    def __init__(self) -> None:
        self._pairs: set[tuple[str, tuple[str, ...]]] = set()
        # For a key that must be the same, and the values found for it: the inputs' positions.
        self._carriers: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        # For each set of keys that inputs have: how many do, and the position of the first.
        self._key_sets: dict[tuple[str, ...], tuple[int, int]] = {}

    def add(self, labels: Labels, position: int, rules: LabelRules) -> None:
        self._pairs.update(labels.items())
        self._count_keys(tuple(labels), 1, position)
        for key in rules.require_same and set(rules.require_same):
            self._carriers.setdefault((key, labels.get(key, ())), []).append(position)

    def absorb(self, other: LabelSum) -> None:
        self._pairs |= other._pairs
        for pair, positions in other._carriers.items():
            self._carriers.setdefault(pair, []).extend(positions)
        for keys, (count, first) in other._key_sets.items():
            self._count_keys(keys, count, first)

    def _count_keys(self, keys: tuple[str, ...], count: int, position: int) -> None:
        before, first = self._key_sets.get(keys, (0, position))
        self._key_sets[keys] = before + count, min(first, position)

    def finish(self, rules: LabelRules, name_of: NameOf, warn: Warn) -> Labels:
        """The output's labels. Raises if inputs differ where they must not."""
        for key in dict.fromkeys(rules.require_same):
            groups = {
                values: [name_of(position) for position in sorted(positions)]
                for (found, values), positions in sorted(self._carriers.items())
                if found == key
            }
            _require_same(key, groups, warn)
        inherited = {} if rules.drop else normalised(self._pairs)
        self._warn_of_partial([key for key in inherited if key not in rules.given], name_of, warn)
        return replaced(inherited, rules.given)

    def _warn_of_partial(self, keys: list[str], name_of: NameOf, warn: Warn) -> None:
        """The output would claim a label, such as a commit, for counts that never had it."""
        inputs = sum(count for count, _ in self._key_sets.values())
        for key in keys:
            if lacking := [found for has, found in self._key_sets.items() if key not in has]:
                carriers = inputs - sum(count for count, _ in lacking)
                example = name_of(min(first for _, first in lacking))
                message = (
                    f"the label '{key}' describes only {carriers:,} of {counted(inputs, 'input')}; "
                    f"the first without it is {example}"
                )
                hint = "--label KEY=VALUE sets a label for the whole; --drop-labels discards them"
                warn(Diagnostic("partial-label", message, hint=hint))


def _require_same(key: str, groups: dict[tuple[str, ...], list[str]], warn: Warn) -> None:
    if len(groups) > 1 or () in groups:
        # The user is looking for the few files that differ, so those are named first.
        rarest_first = sorted(groups.items(), key=lambda group: len(group[1]))
        found = [f"{_spelled(values)} in {_listed(files)}" for values, files in rarest_first]
        if len(found) > _NAMED_GROUPS:
            found[_NAMED_GROUPS:] = [f"and {len(found) - _NAMED_GROUPS:,} more"]
        verb = "disagree on" if len(groups) > 1 else "lack"
        raise error(
            "label-mismatch",
            f"inputs {verb} the label '{key}': {'; '.join(found)}",
            hint="'profdata label FILE KEY=VALUE' labels any file but a raw one; "
            "--select KEY=VALUE merges only the inputs that carry a label",
        )
    for values in groups:
        if len(values) > 1:
            message = f"every input already mixes values of the label '{key}': {_spelled(values)}"
            warn(Diagnostic("mixed-label", message))


def _spelled(values: tuple[str, ...]) -> str:
    return " and ".join(f"'{value}'" for value in values) or "missing"


def _listed(files: list[str]) -> str:
    more = len(files) - _NAMED_FILES
    return ", ".join(files[:_NAMED_FILES]) + (f" and {more:,} more" if more > 0 else "")
