"""Reads each input only to say what it is and whether it is whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError
from profdata._compare.inspection import Inspection
from profdata._core.origin import Origin
from profdata._instr.formats.raw.origin import describe_header
from profdata._instr.model.kinds import kind_names
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.hashes import HashCensus
from profdata._io.contents import profiles_of
from profdata._io.inputs import Input
from profdata._native.files import Reader
from profdata._pipeline.decode import Decoder, recognise
from profdata._pipeline.families import Family, Model

# `merge` refuses a file for the first; the second only asks for an option.
_DAMAGE_AMONG_WARNINGS = "excessive-count"
_NO_DAMAGE_AMONG_ERRORS = "needs-binary"
_SAMPLE_KINDS = {
    "probes": "probes",
    "contexts": "contexts",
    "flow_sensitive": "flow-sensitive",
    "preinlined": "preinlined",
    "partial": "partial",
    "hashed": "hashed-names",
}


class Inspector:
    def __init__(self, family: Family | None) -> None:
        self._decoder = Decoder(family)
        self.census = HashCensus(self._decoder.names)

    def inspect(self, inputs: Iterable[Input]) -> Iterator[Inspection]:
        reader = Reader()
        for given in inputs:
            for name, content in profiles_of(given, reader):
                if isinstance(content, memoryview):
                    yield self._inspect(name, content)
                elif isinstance(content, Diagnostic):
                    yield Inspection(name, problem=content)

    def _inspect(self, name: str, content: memoryview) -> Inspection:
        warnings: list[Diagnostic] = []
        try:
            model = self._decoder.decode(content, name, warnings.append)
        except ProfileError as failure:
            found = _from_header(name, content)
            if failure.diagnostic.code == _NO_DAMAGE_AMONG_ERRORS:
                return found._replace(warnings=(failure.diagnostic,))
            return found._replace(problem=failure.diagnostic)
        if model is None:
            return Inspection(name, functions=0)
        if isinstance(model, InstrModel):
            self.census.add(model, name)
        problem = next((each for each in warnings if each.code == _DAMAGE_AMONG_WARNINGS), None)
        others = tuple(each for each in warnings if each is not problem)
        return _from_model(name, model)._replace(problem=problem, warnings=others)


def _from_model(name: str, model: Model) -> Inspection:
    found = Inspection(name, origin=model.origin, labels=model.labels)
    if isinstance(model, InstrModel):
        return found._replace(
            family="instr",
            kind=kind_names(model.flags),
            functions=model.function_count,
            binary_ids=model.binary_ids,
        )
    kind = tuple(word for trait, word in _SAMPLE_KINDS.items() if getattr(model, trait))
    return found._replace(family="sample", kind=kind, functions=len(model.table))


def _from_header(name: str, content: memoryview) -> Inspection:
    """As much as can be read before the damage."""
    found = Inspection(name)
    with suppress(ProfileError, KernelFault):
        family, encoding = recognise(content)
        found = found._replace(family=family, origin=Origin(encoding))
        if encoding == "raw":
            origin, flags, binary_ids = describe_header(content)
            found = found._replace(origin=origin, kind=kind_names(flags), binary_ids=binary_ids)
    return found
