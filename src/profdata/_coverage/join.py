"""Joins the mappings of binaries with the counters of profiles."""

from __future__ import annotations

from _thread import allocate_lock
from collections import Counter

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Container, Mapping, NamedTuple, Sequence
from profdata._base.text import counted, to_text
from profdata._coverage import errors
from profdata._coverage.binaries import Binaries
from profdata._coverage.builds import find_builds
from profdata._coverage.kernels.counters import Counters, split_off
from profdata._coverage.kernels.functions import Functions
from profdata._coverage.kernels.layouts import Layers, rows_without_stand_ins
from profdata._coverage.kernels.slots import Slots
from profdata._coverage.mcdc import BadDecision, decisions_of
from profdata._coverage.model import Decision, Lines
from profdata._coverage.twins import repeated_names, shared_file_names, twins_among
from profdata._coverage.views import Coverage
from profdata._coverage.writers import WriterFinder, Writers
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import IR, SINGLE_BYTE
from profdata._instr.model.profile import InstrModel
from profdata._native.column import Column
from profdata._native.md5 import name_hash
from profdata._native.rows import gathered

_MAIN = name_hash(b"main")
_NAMES_IN_A_WARNING = 20

_CHANGED = "the source, the options or the compiler changed after the profile was recorded"
_NOT_RUN = "no profile is of this binary; the functions of these names are another binary's"
_NOT_COVERAGE = "a profile comes from -fprofile-generate, which counts other things than coverage"


class Named(NamedTuple):
    """A function that a warning is about."""

    binary: str
    function: str
    cause: str = ""


class Join:
    """Gives each profile to its build before adding it. Several threads may call `add`."""

    def __init__(self, binaries: Binaries) -> None:
        self._binaries = binaries.each
        self._mappings = binaries.mappings
        self._builds = find_builds(self._mappings, self._binaries)
        self._finder = WriterFinder(self._mappings, self._binaries)
        self._slots = Slots(self._mappings)
        self._slots_of: list[Column] = [
            self._slots.add(binary.records, build)
            for binary, build in zip(self._binaries, self._builds, strict=True)
        ]
        self._sum = _Sum(self._slots, self._slots_of, self._builds)
        self._lock = allocate_lock()
        self._flags: set[int] = set()
        self._reported = Column()
        self._shared_file_names = shared_file_names(self._mappings)
        self._repeated_names: dict[tuple[int, ...], list[bytes]] = {}
        self._untaken: list[tuple[str, list[Writers]]] = []
        self.unmatched_profiles: list[str] = []
        """After `finish`, the names of the profiles of which no binary took a function."""
        self.mismatched: list[Named] = []
        """After `finish`, the functions that got no counts because a profile's do not fit them."""

    def add(self, names: Sequence[str], model: InstrModel, weight: int = 1) -> None:
        """Add one profile as it was decoded, or the sum of several runs of one module."""
        tables = list(self._finder.writers_of(model))
        with self._lock:
            taken = [self._sum.add(table, writers, weight) for table, writers in tables]
            if model.function_count:
                self._flags.add(model.flags)
                if not any(taken):
                    self._untaken += [(name, [each for _, each in tables]) for name in names]
            for table, writers in tables if self._shared_file_names else ():
                if writers.is_run and writers.binaries not in self._repeated_names:
                    self._repeated_names[writers.binaries] = repeated_names(table)

    def finish(self, warn: Warn, *, as_llvm_cov: bool = True) -> Coverage:
        """Call this once, after the last profile.

        llvm-cov leaves out a function if the profiles have only another function of that name, such
        as another binary's `main`. Without `as_llvm_cov` it stays, as one that never ran.
        """
        self.unmatched_profiles = sorted(
            name
            for name, writers in self._untaken
            if not any(each.is_foreign and self._sum.takes_main(each.binaries) for each in writers)
        )
        counters = self._sum.finished()
        self._reported, mismatched, ambiguous = counters.sort_out(not as_llvm_cov)
        if not as_llvm_cov:
            records = self._slots.records_of(self._reported)
            rows = rows_without_stand_ins(self._mappings, records)
            self._reported = gathered(self._reported, rows)
        changed = _NOT_COVERAGE if any(flags & IR.mask for flags in self._flags) else _CHANGED
        self.mismatched = self._named(
            {slot: _NOT_RUN if is_known else changed for slot, is_known in mismatched.items()}
        )
        if self.mismatched:
            warn(_mismatch_warning(self.mismatched, are_left_out=as_llvm_cov))
        if ambiguous:
            warn(_ambiguity_warning(self._named(dict.fromkeys(ambiguous, ""))))
        functions, bitmaps = counters.evaluate(self._reported)
        coverage = Coverage(
            functions,
            self._each_build(counters, functions),
            self._decisions(functions, bitmaps),
            is_single_byte={flags & SINGLE_BYTE.mask for flags in self._flags}
            == {SINGLE_BYTE.mask},
        )
        repeated = {name for names in self._repeated_names.values() for name in names}
        if repeated and (twins := twins_among(repeated, self._shared_file_names, coverage)):
            warn(_twins_warning(twins))
        return coverage

    def binaries_that_never_ran(self) -> list[str]:
        """After `finish`, the names of the binaries that no profile shows to have run."""
        total = self._sum
        unknown = [index for index in range(len(self._binaries)) if index not in total.ran]
        ran = set(total.counters.that_ran()) if unknown else set()
        owners = Counter(slot for slots in self._slots_of for slot in slots) if unknown else {}

        def has_run(index: int) -> bool:
            slots = self._slots_of[index]
            if not self._binaries[index].is_linked:
                return not ran.isdisjoint(slots)
            own = [slot for slot in slots if owners[slot] == 1]
            return index in total.may_have_run and not ran.isdisjoint(own or slots)

        return [self._binaries[index].name for index in unknown if not has_run(index)]

    def lines_run_by(self, model: InstrModel, wanted: Container[bytes]) -> dict[bytes, Lines]:
        """After `finish`, what this profile alone ran of the wanted files. Threads may share it."""
        total = _Sum(self._slots, self._slots_of, self._builds)
        for table, writers in self._finder.writers_of(model):
            total.add(table, writers, 1)
        counters = total.finished()
        functions, _ = counters.evaluate(self._reported)
        builds = self._each_build(counters, functions)
        lines = {}
        for file in functions.files_that_ran():
            if (path := functions.paths[file]) in wanted:
                layers = Layers(only_run=True)
                for build in builds:
                    layers.add(build, file)
                lines[path] = Lines(*layers.total.lines(only_run=True))
        return {path: ran for path, ran in lines.items() if len(ran.numbers)}

    def _each_build(self, counters: Counters, functions: Functions) -> list[Functions]:
        if not any(self._builds):
            return [functions]
        parts = counters.by_build(self._reported, max(self._builds) + 1)
        return [counters.evaluate(slots)[0] for slots in parts]

    def _decisions(
        self, functions: Functions, bitmaps: Mapping[int, int]
    ) -> dict[int, list[Decision]]:
        found = {}
        for number in functions.with_decisions():
            record = functions.records[number]
            try:
                regions = self._mappings.decision_regions(record)
                found[number] = decisions_of(regions, bitmaps.get(number, 0))
            except BadDecision as problem:
                file = next(each.name for each in self._binaries if record in each.records)
                function = to_text(self._mappings.name_of(record))
                raise errors.malformed(str(problem), file, function=function) from None
            main_id = functions.main_id(number)
            tallies = [each.tally for each in found[number] if each.file_id == main_id]
            covered, total = sum(each[0] for each in tallies), sum(each[1] for each in tallies)
            functions.set_conditions(number, covered, total)
        return found

    def _named(self, causes: dict[int, str]) -> list[Named]:
        """Each slot with the first binary that has it."""
        named = []
        for binary, slots in zip(self._binaries, self._slots_of, strict=True):
            for slot in causes.keys() & slots if causes else ():
                function = to_text(self._mappings.name_of(self._slots.record_of(slot)))
                named.append(Named(binary.name, function, causes.pop(slot)))
        return sorted(named)


class _Sum:
    """The counters of some profiles, and which binaries those show to have run."""

    def __init__(self, slots: Slots, slots_of: list[Column], builds: list[int]) -> None:
        self.counters = Counters(slots)
        self.ran: set[int] = set()
        self.may_have_run: set[int] = set()
        self._slots_of = slots_of
        self._builds = builds
        self._preferred: tuple[int, ...] | None = None
        self._foreign_mains: list[tuple[Records, tuple[int, ...], int]] = []

    def add(self, table: Records, writers: Writers, weight: int) -> bool:
        """Return whether any binary took a function of the table, other than a foreign `main`."""
        main, others = split_off(table, _MAIN) if writers.is_foreign else (Column(), Column())
        if len(main):
            # Its library functions count in any case. Its `main` must wait for all other profiles.
            self._foreign_mains.append((table.select(main), writers.binaries, weight))
            table = table.select(others)
        is_certain = writers.is_run and not writers.is_foreign
        (self.ran if is_certain else self.may_have_run).update(writers.binaries)
        return bool(self._add(table, writers.binaries, weight))

    def takes_main(self, binaries: tuple[int, ...]) -> bool:
        """A binary that has no profile of its own was most likely linked again after it ran."""
        return self.ran.isdisjoint(binaries)

    def finished(self) -> Counters:
        for table, binaries, weight in self._foreign_mains:
            if self.takes_main(binaries):
                self._add(table, binaries, weight)
        return self.counters

    def _add(self, table: Records, binaries: tuple[int, ...], weight: int) -> int:
        if binaries != self._preferred:
            self._preferred = binaries
            build = self._builds[binaries[0]] if binaries else len(self._builds)
            self.counters.prefer([self._slots_of[index] for index in binaries], build)
        taken: int = self.counters.add(table, weight)
        return taken


def _listed(functions: list[Named]) -> str:
    by_binary: dict[str, list[str]] = {}
    for each in functions[:_NAMES_IN_A_WARNING]:
        by_binary.setdefault(each.binary, []).append(each.function)
    parts = [f"{', '.join(names)} in {binary}" for binary, names in by_binary.items()]
    more = len(functions) - _NAMES_IN_A_WARNING
    return "; ".join(parts) + (f"; and {more:,} more" if more > 0 else "")


def _mismatch_warning(functions: list[Named], *, are_left_out: bool) -> Diagnostic:
    message = f"{len(functions)} functions have mismatched data: {_listed(functions)}"
    causes = "; or ".join(dict.fromkeys(each.cause for each in functions))
    fate = "are left out" if are_left_out else "count as not covered"
    return Diagnostic("mismatched-data", message, hint=f"they {fate}; most likely {causes}")


def _ambiguity_warning(functions: list[Named]) -> Diagnostic:
    count = counted(len({each.function for each in functions}), "function")
    return Diagnostic(
        "ambiguous-counts",
        f"the profiles do not show which binary ran {count} that several have under one name and "
        f"hash, so their counts may be on the wrong lines: {_listed(functions)}",
        hint="give the raw profiles instead of their merge, and link with --build-id",
    )


def _twins_warning(names: list[bytes]) -> Diagnostic:
    listed = ", ".join(map(to_text, names[:_NAMES_IN_A_WARNING]))
    more = len(names) - _NAMES_IN_A_WARNING
    return Diagnostic(
        "ambiguous-counts",
        "files of one name in different folders have static functions of one name; the linker "
        "kept one mapping of each, which may show the other's counts: "
        + listed
        + (f", and {more:,} more" if more > 0 else ""),
        hint="rename one of the files or of the functions",
    )
