"""A memory profile in memory."""

from __future__ import annotations

from enum import Enum
from itertools import pairwise

from profdata._base.hints import Iterator, NamedTuple
from profdata._core.origin import Origin
from profdata._core.releases import Release
from profdata._labels.model import Labels
from profdata._memprof.kernels.records import Records, table_order
from profdata._memprof.kernels.sites import Sites
from profdata._memprof.model.data_accesses import NO_DATA_ACCESSES, DataAccesses
from profdata._memprof.model.fields import HOT_COLD_SCHEMA, tags_in
from profdata._native.column import Column

_RECORDS_IN_A_PART = 64


class Order(Enum):
    """What the order of a model's records and sites means.

    One input keeps its order, so that it gives the bytes that LLVM writes for it.
    """

    FIRST_SEEN = "as a raw file or YAML has them"
    TABLE = "as an indexed file has them"
    ARBITRARY = "as threads happened to add them; they are sorted before anyone sees them"


class Segment(NamedTuple):
    """Where the code of one module lay in the profiled process."""

    start: int
    end: int
    offset: int
    """What the loader added to the module's addresses; before raw version 3, a file offset."""
    build_id: bytes


class Process(NamedTuple):
    """What a raw file says beside its contexts."""

    version: int
    segments: tuple[Segment, ...]
    stack_count: int
    """How many of its stacks have any frames."""

    @property
    def build_ids(self) -> tuple[bytes, ...]:
        """Those of the binaries that the process had loaded, each once."""
        return tuple(dict.fromkeys(each.build_id for each in self.segments if each.build_id))


class MemoryModel(NamedTuple):
    """One file, or the sum of several."""

    sites: Sites
    release: Release
    """The one to write for, unless the user names another."""
    order: Order = Order.FIRST_SEEN
    data_accesses: DataAccesses = NO_DATA_ACCESSES
    labels: Labels = {}
    origin: Origin | None = None
    section_version: int | None = None
    """Of an indexed file."""
    process: Process | None = None

    @property
    def family(self) -> str:
        return "memory"

    @property
    def kind_names(self) -> tuple[str, ...]:
        has = {
            "histograms": self.sites.blocks.has_histograms,
            "callees": self.sites.has_callees,
            "data-accesses": not self.data_accesses.is_empty,
        }
        return tuple(name for name, present in has.items() if present)

    @property
    def function_count(self) -> int:
        count: int = self.sites.function_count()
        return count

    @property
    def binary_ids(self) -> tuple[bytes, ...]:
        return self.process.build_ids if self.process else ()

    @property
    def has_optional_fields(self) -> bool:
        """Whether any block has more than the fields that clang reads."""
        return not set(tags_in(self.sites.blocks.known_fields())) <= set(HOT_COLD_SCHEMA)

    def with_labels(self, labels: Labels) -> MemoryModel:
        return self._replace(labels=labels)

    def records(self) -> Records:
        """Groups the sites by function, which takes time: call it once."""
        return Records(self.sites, sort=self.order is Order.ARBITRARY)

    def table_order(self, records: Records) -> Column:
        """The numbers of the records, in the order in which an indexed file has them."""
        order: Column = table_order(records.guid, keep_order=self.order is Order.TABLE)
        return order


def record_ranges(records: Records) -> Iterator[tuple[int, int]]:
    """Text is many times larger than the records, so it is made a few of them at a time."""
    return pairwise([*range(0, len(records), _RECORDS_IN_A_PART), len(records)])
