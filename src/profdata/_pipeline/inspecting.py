"""Reads each input only to say what it is and whether it is whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError
from profdata._compare.inspection import Inspection
from profdata._core.family import Model
from profdata._core.origin import Origin
from profdata._core.settings import Settings
from profdata._instr.formats.raw.origin import describe_header
from profdata._instr.model.kinds import kind_names
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.consumers import missing_first_stage
from profdata._instr.ops.hashes import HashesOfInputs, several_hashes_in
from profdata._io.contents import profiles_of
from profdata._io.inputs import Input
from profdata._io.streams import Reader
from profdata._memprof.formats.read_raw import describe_raw
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.reports.figures import figures_of
from profdata._pipeline.decode import Decoder, recognise
from profdata._pipeline.families import FAMILIES

# `merge` refuses a file for the first; the second only asks for an option.
_DAMAGE_AMONG_WARNINGS = "excessive-count"
_NO_DAMAGE_AMONG_ERRORS = "needs-binary"


class Inspector:
    def __init__(self, family: str | None, settings: Settings | None = None) -> None:
        self._decoder = Decoder(family, settings)
        self.hashes = HashesOfInputs(self._decoder.context.names)

    def inspect(self, inputs: Iterable[Input]) -> Iterator[Inspection]:
        reader = Reader()
        for given in inputs:
            for name, content in profiles_of(given, reader):
                if isinstance(content, memoryview):
                    yield from self._inspect(name, content)
                elif isinstance(content, Diagnostic):
                    yield Inspection(name, problem=content)

    def _inspect(self, name: str, content: memoryview) -> list[Inspection]:
        """One for each family that the file holds."""
        warnings: list[Diagnostic] = []
        try:
            models = self._decoder.decode(content, name, warnings.append)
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


def _from_model(name: str, model: Model) -> Inspection:
    return Inspection(
        name,
        family=model.family,
        family_adjective=FAMILIES[model.family].adjective,
        origin=model.origin,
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
