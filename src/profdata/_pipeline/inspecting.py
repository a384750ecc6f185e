"""Reads each input only to say what it is and whether it is whole."""

from __future__ import annotations

from contextlib import suppress

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError
from profdata._base.hints import Iterable, Iterator
from profdata._compare.inspection import Inspection
from profdata._core.family import Model
from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._core.settings import Settings
from profdata._instr.formats.raw.origin import describe_header
from profdata._instr.model.kinds import FLAGS, VALUE_KINDS, kind_names
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.versions import BITMAPS_SINCE
from profdata._instr.ops.consumers import missing_first_stage
from profdata._instr.ops.hashes import HashesOfInputs, several_hashes_in
from profdata._io.contents import profiles_of
from profdata._io.inputs import Input
from profdata._io.streams import Reader
from profdata._labels.rules import LabelRules
from profdata._memprof.formats.read_raw import describe_raw
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.reports.figures import figures_of
from profdata._pipeline.decode import Decoder, recognise, start_check
from profdata._pipeline.families import FAMILIES

# `merge` refuses a file that draws this warning, so `info` counts it as damage.
_DAMAGE_AMONG_WARNINGS = "excessive-count"
# A file with this error is whole, and only needs an option.
_NO_DAMAGE_AMONG_ERRORS = "needs-binary"


class Inspector:
    """Reads inputs for `info`, and collects the hashes of their functions in `hashes`."""

    def __init__(
        self, family: str | None, settings: Settings | None = None, rules: LabelRules | None = None
    ) -> None:
        self._check = start_check(family)
        self._rules = rules or LabelRules()
        self._decoder = Decoder(family, settings)
        self.hashes = HashesOfInputs(self._decoder.context.names)

    def inspect(self, inputs: Iterable[Input]) -> Iterator[Inspection]:
        """A description of each profile in the inputs, damaged ones included."""
        reader = Reader()
        for given in inputs:
            for name, content in profiles_of(given, reader, self._check):
                if isinstance(content, memoryview):
                    yield from self._inspect(name, content)
                elif isinstance(content, Diagnostic):
                    yield Inspection(name, problem=content)

    def _inspect(self, name: str, content: memoryview) -> list[Inspection]:
        """One for each family that the file holds."""
        warnings: list[Diagnostic] = []
        try:
            models = self._decoder.decode(content, name, warnings.append)
            if not self._rules.selects(models[0].labels if models else {}, warnings):
                return []
        except ProfileError as failure:
            found = _from_header(name, content)
            if failure.diagnostic.code == _NO_DAMAGE_AMONG_ERRORS:
                return [found._replace(warnings=(failure.diagnostic,))]
            return [found._replace(problem=failure.diagnostic)]
        for model in models:
            if isinstance(model, InstrModel):
                self.hashes.add(model, name)
                warnings += missing_first_stage(model, name)
        problem = next((each for each in warnings if each.code == _DAMAGE_AMONG_WARNINGS), None)
        others = tuple(each for each in warnings if each is not problem)
        whole = [_from_model(name, model) for model in models] or [Inspection(name, functions=0)]
        return [each._replace(problem=problem, warnings=others) for each in whole]


def _with_true_readers(model: Model) -> Origin | None:
    """A release that knows the format's version still refuses a later flag or kind of value."""
    origin = model.origin
    if not (isinstance(model, InstrModel) and origin and origin.read_by):
        return origin
    needs = [origin.read_by.first, *(flag.since for flag in FLAGS if model.has(flag))]
    for table in model.tables:
        needs += [VALUE_KINDS[kind].since for kind in set(table.site_kinds)]
        needs += [BITMAPS_SINCE] if len(table.bitmaps) else []
    first, last = max(needs), origin.read_by.last
    return origin._replace(read_by=Releases(first, last) if first <= last else None)


def _from_model(name: str, model: Model) -> Inspection:
    return Inspection(
        name,
        family=model.family,
        family_adjective=FAMILIES[model.family].adjective,
        origin=_with_true_readers(model),
        kind=model.kind_names,
        functions=model.function_count,
        binary_ids=model.binary_ids,
        labels=model.labels,
        memory=figures_of(model) if isinstance(model, MemoryModel) else {},
        several_hashes=several_hashes_in(model) if isinstance(model, InstrModel) else {},
    )


def _from_header(name: str, content: memoryview) -> Inspection:
    """As much as can be read before the damage."""
    found = Inspection(name)
    with suppress(ProfileError, KernelFault):
        family, encoding, _ = recognise(content)
        found = Inspection(name, family, FAMILIES[family].adjective, Origin(encoding))
        if (family, encoding) == ("instr", "raw"):
            origin, flags, binary_ids = describe_header(content)
            found = found._replace(origin=origin, kind=kind_names(flags), binary_ids=binary_ids)
        elif (family, encoding) == ("memory", "raw"):
            origin, binary_ids = describe_raw(content)
            found = found._replace(origin=origin, binary_ids=binary_ids)
    return found
