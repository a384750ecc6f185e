"""What a family of profiles gives the pipeline, which reads, merges and writes them all alike.

A *family* is a kind of profile with a model of its own, such as sample profiles. A *format* turns
files into models and back. Each family is also the format of its own files. A format that belongs
to no family is a *container*: one indexed file holds counts and a memory profile together.
"""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._base.hints import (
    TYPE_CHECKING,
    Callable,
    Iterable,
    Mapping,
    NamedTuple,
    Protocol,
    Sequence,
    TypeVar,
)
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.origin import Origin
from profdata._core.releases import Target
from profdata._core.settings import Settings
from profdata._native.names import Names

if TYPE_CHECKING:
    from typing import Self

    from profdata._base.ratio import Ratio

Parts = list[bytes | memoryview]
"""The bytes of a file, in pieces that need not be joined."""

Pieces = Iterable[bytes | memoryview]
"""The same for a caller that goes through them once. They may be made as it does."""

NameOf = Callable[[int], str]
"""Gives the name of the input at a position."""


class Model(Protocol):
    """One profile in memory, whatever encoding it came from. It never changes."""

    @property
    def family(self) -> str:
        """The family's name in the table of families."""

    @property
    def labels(self) -> Mapping[str, tuple[str, ...]]:
        """For each key, its values."""

    @property
    def origin(self) -> Origin | None:
        """The encoding that it was read from; None if it was merged or built."""

    @property
    def kind_names(self) -> tuple[str, ...]:
        """Words for what kind of profile it is, such as "ir". `info` prints them."""

    @property
    def function_count(self) -> int:
        """How many records of functions it has."""

    @property
    def binary_ids(self) -> tuple[bytes, ...]:
        """The build IDs of the programs that ran, if it records any."""

    def with_labels(self, labels: Mapping[str, tuple[str, ...]]) -> Self:
        """The same profile with just these labels."""


_Model = TypeVar("_Model", bound=Model)
_Sum = TypeVar("_Sum", contravariant=True)


class ThreadContext(NamedTuple):
    """What the decoders and the sums of one thread share."""

    settings: Settings
    workers: Workers
    names: Names
    """A sum can add a model without looking its names up, if both number them here."""
    is_lone: bool = False
    """There is most likely only one file to read, so remembering it for the next would be waste."""


class WriteRequest(NamedTuple):
    """How a file is to be written."""

    target: Target
    encoding: str | None = None
    """None leaves the choice to the format."""
    settings: Settings = Settings()
    workers: Workers = ONE_THREAD


class Decoder(Protocol):
    """Reads files on one thread, and may remember what they have in common."""

    def decode(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> Sequence[Model]:
        """One model for each family in the file. No model may keep a view of `content`.

        With `wanted`, a file that has an index may yield only the functions with those names.
        """


class Repeats(Protocol):
    """Adds up files that differ from an earlier one only in their counts, without decoding them.

    A decoder that can do this has a method `repeats(content, encoding, is_followed)`, which gives
    one or None for the file that it has just decoded. With `is_followed`, such a file is expected.
    """

    @property
    def take(self) -> Callable[[memoryview], bool]:
        """Adds a file and gives True, if decoding would give the same but for counts, silently."""

    def model(self) -> Model:
        """The sum of the files that were taken, at least one. No more may be taken afterwards."""


class Sum(Protocol[_Model]):
    """A merge in progress. No order or grouping of the steps may change the result.

    A sum is pickled to travel between the machines of a cluster.
    """

    def add(self, model: _Model, weight: int, position: int) -> None:
        """Add one input. `position` is its place among all inputs, and rises from call to call."""

    def absorb(self, other: Self) -> None:
        """Add another sum, which must not be used afterwards."""

    def finish(self, name_of: NameOf, warn: Warn, workers: Workers) -> _Model:
        """The merged profile. Whatever loses information, or can clash, waits until here."""


class LabelPlace(Protocol):
    """The part of one file where LLVM does not notice a label block."""

    def documents(self) -> list[bytes]:
        """The JSON of each block that is there. Raises ValueError if one is damaged."""

    def rewritten(self, document: bytes | None) -> Parts:
        """The file with this block in place of those, or with none."""


class Format(Protocol):
    """Turns files into models, and models into files."""

    def recognise(self, content: memoryview) -> str | None:
        """The name of the encoding, told from the first bytes; None if it is not one of ours."""

    def decoder(self, context: ThreadContext) -> Decoder:
        """A decoder for one thread."""

    def label_place(self, content: memoryview, encoding: str) -> LabelPlace | None:
        """Where this file keeps its labels; None if its encoding has no safe place for them."""

    def encode(self, models: Sequence[Model], request: WriteRequest) -> Pieces:
        """The file, with the models' labels. A family gets one model, and a container several."""


class Family(Format, Protocol[_Model]):
    """A kind of profile: its own files, and how two of its profiles add up."""

    def new_sum(self, context: ThreadContext) -> Sum[_Model]:
        """An empty sum."""


class ScalingFamily(Protocol[_Sum]):
    """What a family also has if its profiles can be normalised, or weighted by fractions."""

    def total_of(self, total: _Sum, name_of: NameOf, warn: Warn) -> int:
        """All the counts of a sum, added up."""

    def scale(self, total: _Sum, factor: Ratio, name_of: NameOf, warn: Warn) -> None:
        """Change each count of a sum as `Ratio.of` does. It can still absorb others afterwards."""


class Step(Protocol):
    """A change to a merged profile, such as a filter."""

    def apply(self, model: Model, warn: Warn) -> Model:
        """The changed profile. One of a family that the step is not for comes back as it is."""


def model_of(kind: type[_Model], models: Sequence[Model]) -> _Model:
    """The model of this class, which must be among them."""
    return next(model for model in models if isinstance(model, kind))
