"""Variables that carry `DW_TAG_LLVM_annotation` entries."""

from __future__ import annotations

from profdata._base.hints import Iterator, NamedTuple
from profdata._objects.dwarf.debug_info import DebugInfo, Declaration
from profdata._objects.dwarf.units import Unit
from profdata._objects.kernels.annotations import find_annotations
from profdata._objects.kernels.entries import MEANINGS

_TAG_LLVM_ANNOTATION = 0x6000
_NUMBER = MEANINGS.index("number")


class Variable(NamedTuple):
    """A variable that the linker kept, with its annotations by name."""

    function: tuple[int, int]
    """The same for the variables of one function: the offsets of its unit and of its entry."""
    address: int
    strings: dict[bytes, bytes]
    numbers: dict[bytes, int]
    declaration: Declaration | None
    """Of its function, if that was asked for."""


def annotated_variables(info: DebugInfo, *, with_declarations: bool) -> Iterator[Variable]:
    """In the file's order."""
    # There is a name to read for nearly every function.
    info.sections.load("str")
    for header in info.headers:
        unit = info.whole_unit(header)
        with unit.blamed():
            if not unit.abbreviations.has_tag(_TAG_LLVM_ANNOTATION):
                continue
            variables = _variables_of(unit, header.offset)
            if with_declarations:
                variables = [
                    each._replace(
                        declaration=info.declaration(unit, each.function[1], with_file=True)
                    )
                    for each in variables
                ]
        yield from variables


def _variables_of(unit: Unit, unit_offset: int) -> list[Variable]:
    variables: dict[int, Variable] = {}
    keys: dict[tuple[int, int], bytes] = {}
    rows = zip(*[iter(find_annotations(unit.entries()))] * 7, strict=True)
    for entry, function, address, key_meaning, key_number, meaning, number in rows:
        variable = variables.get(entry)
        if variable is None:
            variable = variables[entry] = Variable((unit_offset, function), address, {}, {}, None)
        key = keys.get((key_meaning, key_number))
        if key is None:
            key = keys[key_meaning, key_number] = unit.string((MEANINGS[key_meaning], key_number))
        if meaning == _NUMBER:
            variable.numbers[key] = number
        else:
            variable.strings[key] = unit.string((MEANINGS[meaning], number))
    return list(variables.values())
