"""Gives a hashed profile its names back."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import NamedTuple, Sequence
from profdata._core.family import Model
from profdata._core.releases import Target
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._sample.kernels.builder import SampleBuilder
from profdata._sample.kernels.queries import used_names
from profdata._sample.kernels.regroup import Regrouping
from profdata._sample.kernels.unhashing import NameFinder
from profdata._sample.model.profile import SampleModel

_REMEDY = "name each binary and shared library of the profiled build, with its debug information"


def with_names_to_show(model: SampleModel, strings: Sequence[bytes], warn: Warn) -> SampleModel:
    """The profile with its names restored, for a report.

    Each of `strings` is a block of names that end in NULs. A name that is not among them is printed
    as its hash, and still matches by that.
    """
    named, missing, wanted = _with_names(model, strings)
    if len(missing):
        message = f"found no name for {len(missing):,} of the {wanted:,} hashes"
        warn(Diagnostic("names-missing", message, hint=_REMEDY))
    return named


class RestoredNames(NamedTuple):
    """A step of a merge. A file holds either names or hashes, so a name not found is a loss."""

    strings: Sequence[bytes]
    allow_loss: bool

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, SampleModel):
            return model
        if not model.hashed:
            warn(Diagnostic("idle-option", "--names-from has no effect on a profile with names"))
        named, missing, wanted = _with_names(model, self.strings)
        if not len(missing):
            return named
        Target(None, self.allow_loss, warn).lose(
            f"{len(missing):,} of the {wanted:,} hashes, such as {missing[0]}",
            f"no name was found for them, and no compiler will match 'md5_HASH'; {_REMEDY}",
        )
        regrouping = Regrouping(named.table)
        for hashed in missing:
            regrouping.rename(named.table.names.number_of(hashed) or 0, b"md5_%d" % hashed)
        regrouping.add_all()
        return named.with_table(regrouping.builder.finish())


def _with_names(model: SampleModel, strings: Sequence[bytes]) -> tuple[SampleModel, Column, int]:
    """Also the hashes whose names were not found, and how many hashes there were."""
    if not model.hashed:
        return model, Column(), 0
    wanted = used_names(model.table)
    finder = NameFinder(model.table.names, wanted)
    for endings in (False, True):
        for block in (*strings, b"\0".join(model.symbols)):
            finder.search(Cursor(block), endings=endings)
    missing = finder.spell_the_rest()
    builder = SampleBuilder(finder.found)
    builder.add_table(model.table)
    return model._replace(table=builder.finish()), missing, len(wanted)
