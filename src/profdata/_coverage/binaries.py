"""Decodes the coverage mappings of executables, libraries and objects."""

from __future__ import annotations

from itertools import groupby

from profdata._base.diagnostics import KernelFault
from profdata._base.hints import Callable, Iterable, NamedTuple
from profdata._base.workers import ONE_THREAD, Workers
from profdata._coverage.kernels.mappings import Mappings
from profdata._coverage.kernels.reader import RecordReader
from profdata._coverage.loading import LoadedObject, Unit, blaming
from profdata._coverage.paths import PathRules, read_paths
from profdata._coverage.versions import MappingVersion
from profdata._instr.formats.raw.names import NameReader
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._native.md5 import name_hash
from profdata._native.names import Names

SideJob = Callable[[int, Callable[[], bool]], Callable[[], None] | None]
"""Takes the size of a section, and a function that is true while that is decoded."""


class Binary(NamedTuple):
    """One file with mappings. An archive is one binary, whatever its members."""

    name: str
    records: Column
    """The numbers of its function records in `Binaries.mappings`."""
    versions: frozenset[MappingVersion]
    rustc: bytes
    """The release of rustc that it names; empty if it names none."""
    is_linked: bool = False
    build_id: bytes | None = None
    is_correlated: bool = False
    """It holds the profile records that its runs leave out."""


class Binaries:
    """The binaries of one report, in the order that they were given. Not for several threads."""

    def __init__(self, rules: PathRules | None = None, workers: Workers = ONE_THREAD) -> None:
        self.mappings = Mappings(Names())
        self.each: list[Binary] = []
        self.nameless: list[str] = []
        """The objects that were passed over because they lack the section of names."""
        self.side_job: SideJob = lambda size, goes_on: None
        """Work for a free thread while records are decoded, which takes one core and no GIL."""
        self._workers = workers
        self._rules = rules or PathRules()
        self._reader = RecordReader(self.mappings)
        self._names = NameReader(self.mappings.names, workers)
        self._units: dict[tuple[bytes, int], int] = {}
        self._files: dict[bytes, tuple[int, int]] = {}

    def add(self, name: str, objects: Iterable[LoadedObject]) -> bool:
        """Decode the objects of one file. Return whether any of them has a mapping."""
        members = []
        for loaded in objects:
            if loaded.names:
                members.append(self._decode(loaded))
            else:
                self.nameless.append(loaded.file.name)
        if len(members) == 1:
            self.each.append(members[0]._replace(name=name))
        elif members:
            found = Column(record for member in members for record in member.records)
            records = self._reader.first_of_each(found, by_files=True)
            versions = frozenset(version for member in members for version in member.versions)
            self.each.append(Binary(name, records, versions, max(each.rustc for each in members)))
        return bool(members)

    def _decode(self, loaded: LoadedObject) -> Binary:
        file, found = loaded.file, Column()
        versions = frozenset(unit.version for unit in loaded.units)
        if not all(version.names_by_address for version in versions):
            self._read_names(loaded)
        for section, units in groupby(loaded.units, lambda unit: unit.section):
            with blaming(file, section):
                for unit in units:
                    number = self._intern_unit(unit)
                    if not unit.version.has_function_section:
                        self._read_records_in(loaded, unit, number, found)
        for section, content in loaded.functions:
            with blaming(file, section):
                self._read_section(Cursor(content, big_endian=file.big_endian), found)
        records = self._reader.first_of_each(found, by_files=False)
        facts = loaded.rustc, file.is_linked, loaded.build_id, loaded.is_correlated
        return Binary(file.name, records, versions, *facts)

    def _read_section(self, section: Cursor, found: Column) -> None:
        size = section.end

        def side_job(goes_on: Callable[[], bool]) -> Callable[[], None] | None:
            # The offset tells first, since this thread needs the GIL back to leave the block.
            return self.side_job(size, lambda: section.offset < size and goes_on())

        with self._workers.meanwhile(side_job):
            self._reader.read_section(section, found)

    def _read_names(self, loaded: LoadedObject) -> None:
        for section, content in loaded.names:
            names = Cursor(content)
            names.skip_zeros()  # The Windows runtime puts a byte in front.
            with blaming(loaded.file, section):
                self._names.begin_profile(names)

    def _read_records_in(
        self, loaded: LoadedObject, unit: Unit, number: int, found: Column
    ) -> None:
        """Up to version 3, a unit holds its records, and their mappings after its file names."""
        file = loaded.file
        records, bodies = (
            Cursor(unit.content, start, end, big_endian=file.big_endian)
            for start, end in (unit.records, unit.bodies)
        )
        if not unit.version.names_by_address:
            self._reader.read_unit(records, bodies, number, found)
            return
        section, names = loaded.names[0]
        while records.remaining:
            place, address = records.offset, records.uint(file.pointer_size)
            length, size, hashed = records.uint(4), records.uint(4), records.uint(8)
            start = address - section.address
            if not 0 <= start <= len(names) - length:
                raise KernelFault("unknown-name", place, address)
            name = self.mappings.names.add(names[start : start + length])
            self._reader.read_one(bodies, size, name, hashed, number, found)

    def _intern_unit(self, unit: Unit) -> int:
        key = unit.file_names, unit.version.number
        if key not in self._units:
            try:
                paths = read_paths(Cursor(key[0]), unit.version, self._rules.compilation_dir)
            except KernelFault as fault:
                raise KernelFault(fault.reason, unit.records[1], fault.value) from None
            files = [self._files.get(path) or self._intern_file(path) for path in paths]
            number = self._reader.add_unit([file[0] for file in files], [file[1] for file in files])
            self._reader.name_unit(name_hash(unit.file_names), number)
            self._units[key] = number
        return self._units[key]

    def _intern_file(self, path: bytes) -> tuple[int, int]:
        """The numbers of the path as it is shown, and as it was recorded."""
        add, remap = self.mappings.paths.add, self._rules.remap
        self._files[path] = add(remap(path) if remap else path), add(path)
        return self._files[path]
