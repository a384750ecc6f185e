"""Recognises further runs of a module, which then cost only a comparison and a copy of the counts.

A profile is taken for a further run only if every byte that its plan was made from is the same.
"""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.hints import Callable, Hashable, NamedTuple
from profdata._base.recent import Recent
from profdata._instr.formats.raw.header import Header, read_header
from profdata._instr.formats.raw.plan import Plan
from profdata._instr.formats.raw.run import LARGEST_PLAUSIBLE_COUNT, has_only_counters
from profdata._instr.kernels.raw import CounterSum, Pattern
from profdata._instr.model.profile import InstrModel
from profdata._native.cursor import Cursor

# About what an entry takes in memory before its columns are counted.
_BYTES_PER_ENTRY = 16 << 10
# Many programs run only a few times, and copying their bytes would be wasted. So only the first
# of several files has its modules kept at once. Any other must be in two files in a row, or come
# this often.
_RUNS_BEFORE_KEEPING = 5
# So many of a file's modules are expected in the next file. They stay, whatever their size.
_MOST_MODULES_IN_ORDER = 16


class Module(NamedTuple):
    """One profile of a raw file, as far as it is known without reading its counts."""

    header: Header
    plan: Plan
    model: InstrModel
    """Its flags, producer, binary IDs and the like. It has no tables."""


class _Entry:
    """A module, and the bytes that every run of it has."""

    def __init__(self, content: memoryview, module: Module) -> None:
        self.module = module
        header = module.header
        self.pattern = Pattern()
        mask = header.stable_bits()
        self.pattern.add(
            Cursor(content, header.start, header.start + len(mask)), header.start, mask
        )
        for name in ("binary IDs", "vtable names", "names"):
            self.pattern.add(header.section(content, name), header.start)
        records = header.section(content, "records")
        self.pattern.add(records, header.start, header.encoding.record.stable_bits)
        # The plan's columns take about as much memory as the records that they come from.
        self.cost = _BYTES_PER_ENTRY + len(self.pattern) + records.remaining

    def matches(self, content: memoryview, header: Header) -> bool:
        return header.end <= len(content) and self.pattern.matches(Cursor(content, header.start))


class ModuleCache:
    """The modules that one thread has met most recently."""

    def __init__(self, *, keeps_first: bool) -> None:
        self._keeps_first = keeps_first
        # A module that is not kept yet has the number of its runs so far.
        self._entries: Recent[_Entry | int] = Recent(thresholds.CACHED_MODULE_BYTES)
        # By their index in the latest file that had so many, the modules' keys and the kept ones.
        self._latest_keys: dict[int, Hashable] = {}
        self._latest: dict[int, _Entry] = {}
        # The first module of the latest file, if it could have been kept and was not.
        self._passed_over: Module | None = None

    def module_at(
        self,
        content: memoryview,
        start: int,
        index: int,
        read_module: Callable[[memoryview, Header], Module],
    ) -> Module:
        """The file's module number `index`, at `start`. `read_module` is called if it is new."""
        if not index:
            self._passed_over = None
        # Most files are runs of the same program as the file before, so even the header is known.
        if latest := self._latest.get(index):
            header = latest.module.header
            if header.start == start and latest.matches(content, header):
                return latest.module
            del self._latest[index]
        header = read_header(content, start)
        key = _key(content, header)
        is_expected_next = index < _MOST_MODULES_IN_ORDER
        latest_key = self._latest_keys.get(index, key if self._keeps_first else None)
        is_likely_again = is_expected_next and latest_key == key
        if is_expected_next:
            self._latest_keys[index] = key
        entry = self._entries.take(key) or 0
        if isinstance(entry, _Entry) and entry.matches(content, header):
            entry.module = Module(header, entry.module.plan, entry.module.model)
        else:
            module = read_module(content, header)
            runs = entry + 1 if isinstance(entry, int) else _RUNS_BEFORE_KEEPING
            is_worth_keeping = is_likely_again or runs >= _RUNS_BEFORE_KEEPING
            # The header's layout does not say which bits of another compiler's records are stable.
            if not is_worth_keeping or module.plan.mixes_compilers:
                self._entries.keep(key, runs, _BYTES_PER_ENTRY)
                if not (index or module.plan.mixes_compilers):
                    self._passed_over = module
                return module
            module.plan.template.module_key = object()
            entry = _Entry(content, module)
        self._entries.keep(key, entry, entry.cost)
        if is_expected_next:
            self._latest[index] = entry
        return entry.module

    def repeats(self, content: memoryview, is_followed: bool) -> RepeatedRuns | None:
        """For further runs of the latest file, if one module was all of it.

        If one is expected, this serves even a module that was not worth keeping.
        """
        first = self._latest.get(0)
        module = first.module if first else self._passed_over if is_followed else None
        if module is None:
            return None
        header, plan, _ = module
        if (header.start, header.end) != (0, len(content)) or not has_only_counters(header, plan):
            return None
        return RepeatedRuns(first or _Entry(content, module))


def _key(content: memoryview, header: Header) -> Hashable:
    """The same for all runs of a module, and seldom the same for two modules."""
    fields = header.fields
    binary_ids = bytes(content[slice(*header.sections["binary IDs"])])
    counts = fields["record_count"], fields["counter_count"], fields["names_size"]
    return counts, fields["counters_delta"], binary_ids


class RepeatedRuns:
    """Further runs of a module whose files hold nothing else that varies but plain counters."""

    def __init__(self, entry: _Entry) -> None:
        self._module = entry.module
        header, plan, _ = entry.module
        start, _ = header.sections["counters"]
        self._sum = CounterSum(
            entry.pattern, header.end, start, plan.counter_spans, LARGEST_PLAUSIBLE_COUNT
        )
        self.take: Callable[[memoryview], bool] = self._sum.add

    def model(self) -> InstrModel:
        """One profile with the sum of the runs that were taken."""
        _, plan, model = self._module
        return model.with_records(plan.template.with_counts(self._sum.totals, self._sum.bound))
