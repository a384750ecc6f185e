"""Says which profiles an operand holds, where that may be several."""

from __future__ import annotations

from profdata._base.diagnostics import InFile
from profdata._pipeline.decode import recognise
from profdata._pipeline.families import CONTAINERS, FAMILIES
from profdata._pipeline.reading import Operand


def families_in(operand: Operand) -> list[str]:
    """The families in an operand, at least one. A single file is not decoded for this."""
    if operand.content is None:
        return [model.family for model in operand.models()]
    family = operand.family
    container = FAMILIES[family].container
    with InFile(operand.name):
        if container and operand.content and recognise(operand.content).encoding == container:
            return CONTAINERS[container].load().families_in(operand.content)
    return [family]
