"""Makes one report of all that the inputs hold."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.functions import cache
from profdata._base.hints import Iterable, Mapping, NamedTuple
from profdata._base.text import to_bytes, to_text
from profdata._base.workers import Workers
from profdata._coverage.model import Totals, added
from profdata._coverage.project.mappings import file_of
from profdata._coverage.project.model import ProjectFile, Report
from profdata._coverage.project.names import names_of
from profdata._coverage.project.paths import SourcePaths
from profdata._coverage.project.sources import checked_against_source
from profdata._coverage.project.uniting import united_file
from profdata._coverage.views import Coverage

# The records of one file are united whenever there are this many, so that shards take no memory.
_MOST_PARTS = 32


class Needs(NamedTuple):
    """What the outputs are going to ask for, of the things that take long to find."""

    regions: bool = True
    """Without them, every file has no regions."""
    segments: bool = True
    """Only the HTML shows them, and they take as much memory as the regions."""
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

    def path_for_engine(self, recorded: bytes) -> bytes:
        """The engine is to know each file by its path in the report, so that shards unite."""
        return to_bytes(self._of_recorded(to_text(recorded)))

    def add_records(self, records: Iterable[ProjectFile]) -> None:
        """Those of sources that are not wanted are dropped."""
        for record in records:
            if self._is_wanted(path := self._of_recorded(record.path)):
                parts = self._parts.setdefault(path, [])
                parts.append(record)
                if len(parts) >= _MOST_PARTS:
                    parts[:] = [united_file(path, parts)]

    def wanted_of(self, mappings: Coverage | None) -> set[bytes]:
        """Those of the engine's paths that the report is to have."""
        return {
            path for path in (mappings.paths if mappings else ()) if self._is_wanted(to_text(path))
        }

    def finish(
        self,
        mappings: Coverage | None,
        tests: Mapping[bytes, Mapping[str, bytes]],
        workers: Workers,
        warn: Warn,
    ) -> Report:
        """`tests` has, by the engine's path, what `ProjectFile.tests` holds."""
        mapped = {to_text(path): path for path in self.wanted_of(mappings)}
        root, needs = self._paths.root, self._needs

        def finished(path: str) -> tuple[ProjectFile, Totals, list[Diagnostic]]:
            parts = self._parts.pop(path, [])
            if mappings and path in mapped:
                view, ran_by = mappings.file(mapped[path]), tests.get(mapped[path], {})
                parts.append(
                    file_of(view, ran_by, with_regions=needs.regions, with_segments=needs.segments)
                )
            warnings: list[Diagnostic] = []
            file = checked_against_source(united_file(path, parts), root, warnings.append)
            if needs.function_names:
                names_of(file.functions)
            return file, file.totals(), warnings

        files, totals = [], []
        for file, its_totals, warnings in workers.map(finished, sorted({*mapped, *self._parts})):
            for warning in warnings:
                warn(warning)
            if file.lines.numbers or file.functions:
                files.append(file)
                totals.append(its_totals)
        return Report(root, files, totals, added(totals), mappings=mappings)
