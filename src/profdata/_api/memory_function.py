"""The values that a memory profile is made of."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from profdata._base.text import to_text
from profdata._memprof.kernels.records import Records
from profdata._memprof.model.fields import FIELDS
from profdata._memprof.model.names import spelled_guid


class Frame(NamedTuple):
    """One call, or the allocation itself."""

    guid: int
    """The hash of the function's name."""
    name: str
    """The GUID in hexadecimal, if the file has only that, as indexed files do."""
    line_offset: int
    """From the line on which the function is declared."""
    column: int
    inlined: bool


class Allocation(NamedTuple):
    """All the allocations that were made from one call stack."""

    stack: tuple[Frame, ...]
    """The innermost frame first."""
    fields: Mapping[str, int]
    """Those that the file has, by LLVM's names, such as "AllocCount" and "TotalSize"."""
    cold: bool
    """Whether clang, at its default limits, takes this memory for cold."""
    histogram: tuple[int, ...]
    """The accesses to each 8 bytes, if a raw file has them."""


class CallSite(NamedTuple):
    """A call that lies on the way to some allocation."""

    frames: tuple[Frame, ...]
    """The call, and then each inlined call that it lies in."""
    callees: tuple[int, ...]
    """The GUIDs of its possible targets, if the profile lists them."""


class MemoryFunction(NamedTuple):
    """The record that clang finds for one function."""

    guid: int
    name: str
    """The GUID in hexadecimal, if the file has only that."""
    allocations: tuple[Allocation, ...]
    """Those made in the function, or in code that is inlined into it."""
    call_sites: tuple[CallSite, ...]

    @property
    def hash(self) -> int:
        """Always 0: nothing guards a memory profile against changed source."""
        return 0

    @property
    def counts(self) -> tuple[int, ...]:
        """The `AllocCount` of each of its allocations."""
        return tuple(each.fields.get("AllocCount", 0) for each in self.allocations)


def function_at(records: Records, index: int) -> MemoryFunction:
    """The record with this index."""
    sites = range(records.allocation_starts[index], records.allocation_starts[index + 1])
    allocations = (
        allocation_of(records, records.allocation_stack[site], records.allocation_block[site])
        for site in sites
    )
    calls = range(records.call_starts[index], records.call_starts[index + 1])
    call_sites = (_call_site(records, site) for site in calls)
    guid = records.guid[index]
    return MemoryFunction(guid, _name(records, guid), tuple(allocations), tuple(call_sites))


def allocation_of(records: Records, stack: int, block: int) -> Allocation:
    """The context with this stack and this block."""
    blocks = records.blocks
    fields = {FIELDS[tag].name: value for tag, value in blocks.fields(block).items()}
    histogram = tuple(blocks.histogram(block))
    return Allocation(_frames(records, stack), fields, blocks.counts_as_cold(block), histogram)


def _call_site(records: Records, site: int) -> CallSite:
    callees = records.callees.view()[records.callee_starts[site] : records.callee_starts[site + 1]]
    return CallSite(_frames(records, records.call_stack[site]), tuple(callees))


def _frames(records: Records, stack: int) -> tuple[Frame, ...]:
    return tuple(
        Frame(guid, _name(records, guid), line, column, inlined)
        for guid, line, column, inlined in records.stacks.frames(stack)
    )


def _name(records: Records, guid: int) -> str:
    names = records.stacks.names
    number = names.number_of(guid)
    return to_text(spelled_guid(guid) if number is None else names[number])
