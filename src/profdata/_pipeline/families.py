"""The table of families and containers. A new family is a new folder and one row here.

A row's code is imported when a file first needs it, so a merge loads only its own family.
"""

from __future__ import annotations

from profdata._base.functions import cache
from profdata._base.hints import Any, Callable, NamedTuple, Protocol
from profdata._core.family import Family, Format


class FamilyRow(NamedTuple):
    """What can be said of a family without importing it."""

    adjective: str
    """As in "a sample profile"."""
    load: Callable[[], Family[Any]]
    container: str | None = None
    """Families that name the same container can be merged into one file."""
    unrecognized: str = "unrecognized instrumentation profile encoding format"
    """llvm-profdata's words for a file that should be of this family and is not."""


class Container(Format, Protocol):
    """A format whose files can hold profiles of several families."""

    def families_in(self, content: memoryview) -> list[str]:
        """The families in the file, at least one, found without decoding it."""


class ContainerRow(NamedTuple):
    """A format that holds profiles of several families."""

    load: Callable[[], Container]
    encodings: tuple[str | None, ...]
    """The choices of output encoding that mean this container. None is the default."""


@cache
def _instr() -> Family[Any]:
    from profdata._instr.family import InstrFamily

    return InstrFamily()


@cache
def _sample() -> Family[Any]:
    from profdata._sample.family import SampleFamily

    return SampleFamily()


@cache
def _memory() -> Family[Any]:
    from profdata._memprof.family import MemoryFamily

    return MemoryFamily()


@cache
def _indexed() -> Container:
    from profdata._indexed.container import IndexedContainer

    return IndexedContainer()


FAMILIES = {
    "instr": FamilyRow("instrumentation", _instr, container="indexed"),
    "sample": FamilyRow(
        "sample", _sample, unrecognized="Unrecognized sample profile encoding format"
    ),
    "memory": FamilyRow(
        "memory", _memory, "indexed", "invalid instrumentation profile data (bad magic)"
    ),
}
"""By name. After the family that the user expects, they are asked about a file in this order."""

CONTAINERS = {"indexed": ContainerRow(_indexed, (None, "binary", "extbinary"))}
"""By name. A container is asked about a file just after each family that it can hold."""

DEFAULT_FAMILY = "instr"
"""As in llvm-profdata, it gets text that no format claims, and a merge of nothing."""


def noun_of(family: str) -> str:
    """The family's name for messages, such as "an instrumentation profile"."""
    adjective = FAMILIES[family].adjective
    return f"{'an' if adjective[0] in 'aeiou' else 'a'} {adjective} profile"


def share_a_file(family: str, other: str) -> bool:
    """Whether profiles of the two families can be merged into one file."""
    container = FAMILIES[family].container
    return family == other or (container is not None and container == FAMILIES[other].container)
