"""Makes one report of all that the inputs hold."""

from __future__ import annotations

from itertools import chain

from profdata._base import optional, thresholds
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.functions import cache, partial
from profdata._base.hints import TYPE_CHECKING, Iterable, Mapping, NamedTuple
from profdata._base.text import to_bytes, to_text
from profdata._base.workers import Workers, batches_of
from profdata._coverage.kernels.naming import ReadableNames
from profdata._coverage.model import Totals, added
from profdata._coverage.project.mappings import files_of
from profdata._coverage.project.model import NO_BRANCHES, NO_REGIONS, ProjectFile, Report
from profdata._coverage.project.names import names_of
from profdata._coverage.project.paths import SourcePaths, is_outside
from profdata._coverage.project.sources import (
    Source,
    Sources,
    check_against_source,
    fitted_to_source,
)
from profdata._coverage.views import Coverage

if TYPE_CHECKING:
    from profdata._coverage.project import uniting
else:
    uniting = optional.later("profdata._coverage.project.uniting")

# The records of one file are united whenever there are this many, so that shards take no memory.
_MOST_PARTS = 32
# A file takes as long as this many functions, whatever it holds.
_FUNCTIONS_PER_FILE = 30

_Finished = tuple[ProjectFile, Totals, list[Diagnostic]]


class Needs(NamedTuple):
    """What the outputs are going to ask for, of the things that take long to find."""

    regions: bool = True
    """Without them, every file has no regions."""
    segments: bool = True
    """Only the HTML shows them, and they take as much memory as the regions."""
    details: bool = True
    """Without them, a file may tell only its totals, its missing ranges and its last line."""
    function_names: bool = False
    """Demangling holds the GIL, so it is best done while another thread computes a file's lines."""


class Assembly:
    """Takes the records of lcov files as they are read, and then the mappings."""

    def __init__(self, paths: SourcePaths, needs: Needs) -> None:
        self._needs = needs
        self._paths = paths
        self._of_recorded = cache(paths.of_recorded)
        self._is_wanted = cache(paths.is_wanted)
        self._parts: dict[str, list[ProjectFile]] = {}
        self.sources = Sources(paths.root)

    def path_for_engine(self, recorded: bytes) -> bytes:
        """The engine is to know each file by its path in the report, so that shards unite."""
        path = self._of_recorded(to_text(recorded))
        if not is_outside(path):
            self.sources.expect(path)
        return to_bytes(path)

    def add_records(self, records: Iterable[ProjectFile]) -> None:
        """Those of sources that are not wanted are dropped."""
        for record in records:
            if self._is_wanted(path := self._of_recorded(record.path)):
                parts = self._parts.setdefault(path, [])
                parts.append(record)
                if len(parts) >= _MOST_PARTS:
                    parts[:] = [uniting.united_file(path, parts)]

    def wanted_of(self, mappings: Coverage) -> set[bytes]:
        """Those of the engine's paths that the report is to have."""
        return {path for path in mappings.paths if self._is_wanted(to_text(path))}

    def finish(
        self,
        mappings: Coverage,
        names: ReadableNames,
        tests: Mapping[bytes, Mapping[str, bytes]],
        workers: Workers,
        warn: Warn,
    ) -> Report:
        """`tests` has, by the engine's path, what `ProjectFile.tests` holds."""
        mapped = {to_text(path): path for path in self.wanted_of(mappings)}

        def weight_of(path: str) -> int:
            if path not in mapped:
                return _FUNCTIONS_PER_FILE
            number = mappings.file_numbers[mapped[path]]
            return _FUNCTIONS_PER_FILE + mappings.functions.count_in(number)

        finished = partial(self._finished_batch, mappings, names, tests, mapped)
        paths = sorted({*mapped, *self._parts})
        batches = batches_of(paths, weight_of, thresholds.FUNCTIONS_ASSEMBLED_TOGETHER)
        files, totals = [], []
        for file, its_totals, warnings in chain.from_iterable(workers.map(finished, batches)):
            for warning in warnings:
                warn(warning)
            if its_totals.lines.total or its_totals.functions.total:
                files.append(file)
                totals.append(its_totals)
        return Report(
            self._paths.root, files, totals, added(totals), mappings=mappings, names=names
        )

    def _finished_batch(
        self,
        mappings: Coverage,
        names: ReadableNames,
        tests: Mapping[bytes, Mapping[str, bytes]],
        mapped: Mapping[str, bytes],
        paths: list[str],
    ) -> list[_Finished]:
        """`mapped` has the engine's path for each path of the report that the mappings have."""
        sources = dict(zip(paths, self.sources.read(paths, self._parts), strict=True))
        # The mappings have the last word on these, so the kernel's totals hold.
        final = {
            mapped[path]
            for path, source in sources.items()
            if path in mapped and not (path in self._parts or source.has_marker)
        }
        known = [mapped[path] for path in paths if path in mapped]
        files = files_of(
            mappings,
            known,
            names,
            with_regions=self._needs.regions,
            with_segments=self._needs.segments,
            without_details=() if self._needs.details else final,
        )
        final_totals = {}
        for path, (file, totals) in zip(known, files, strict=True):
            part = file._replace(tests=tests[path]) if path in tests else file
            self._parts.setdefault(file.path, []).append(part)
            if path in final:
                final_totals[file.path] = totals
        return [self._finished(path, sources[path], final_totals.get(path)) for path in paths]

    def _finished(self, path: str, source: Source, totals: Totals | None) -> _Finished:
        """With `totals`, the file has one part, and nothing is to be taken out of that."""
        warnings: list[Diagnostic] = []
        file, *others = parts = self._parts.pop(path)
        if others or file.path != path:
            file = uniting.united_file(path, parts)
        check_against_source(file, source, warnings.append)
        if totals is None:
            file = fitted_to_source(file, source, warnings.append)
            totals = file.totals()
            if not self._needs.details:
                file = file._replace(regions=NO_REGIONS, branches=NO_BRANCHES, functions=())
        if self._needs.function_names:
            names_of(file.functions)
        return file, totals, warnings
