"""Reads the coverage mappings of executables, libraries and objects."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from profdata._base.diagnostics import KernelFault, ProfileError, error
from profdata._base.hints import NamedTuple
from profdata._base.workers import ONE_THREAD, Workers
from profdata._coverage import errors
from profdata._coverage.kernels.mappings import Mappings
from profdata._coverage.kernels.reader import RecordReader, first_of_each
from profdata._coverage.paths import PathRules, read_paths
from profdata._coverage.versions import MAPPING_VERSIONS, MappingVersion
from profdata._instr.formats.raw.names import NameReader
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._native.md5 import name_hash
from profdata._native.names import Names
from profdata._objects.object_file import ObjectFile, Section

_UNITS = "__llvm_covmap"
_FUNCTIONS = "__llvm_covfun"
_NAMES = "__llvm_prf_names"
_CORRELATED_NAMES = "__llvm_covnames"
# A record of versions 2 and 3. In version 1, an address and a length stand for its first 8 bytes.
_RECORD_SIZE = 20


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
        self._rules = rules or PathRules()
        self._reader = RecordReader(self.mappings)
        self._names = NameReader(self.mappings.names, workers)
        self._units: dict[tuple[bytes, int], int] = {}
        self._files: dict[bytes, tuple[int, int]] = {}

    def add(self, name: str, objects: Iterable[ObjectFile]) -> bool:
        """Read the objects of one file. Return whether any of them has a mapping."""
        members = [self._read_object(file) for file in objects if self._is_readable(file)]
        if len(members) == 1:
            self.each.append(members[0]._replace(name=name))
        elif members:
            found = Column(record for member in members for record in member.records)
            records = first_of_each(self.mappings, found, by_files=True)
            versions = frozenset(version for member in members for version in member.versions)
            self.each.append(Binary(name, records, versions, max(each.rustc for each in members)))
        return bool(members)

    def _is_readable(self, file: ObjectFile) -> bool:
        has_names = file.sections(_NAMES) or file.sections(_CORRELATED_NAMES)
        if file.sections(_FUNCTIONS) and not has_names:
            self.nameless.append(file.name)
        return bool(has_names and file.sections(_UNITS))

    def _read_object(self, file: ObjectFile) -> Binary:
        found = Column()
        versions: set[MappingVersion] = set()
        has_names = False
        for section in file.sections(_UNITS):
            with _blaming(file, section):
                for unit in _units_of(file, section):
                    if not (has_names or unit.version.names_by_address):
                        self._read_names(file)
                        has_names = True
                    versions.add(unit.version)
                    number = self._intern_unit(unit)
                    if not unit.version.has_function_section:
                        self._read_records_in(file, unit, number, found)
        for section in file.sections(_FUNCTIONS):
            with _blaming(file, section):
                content = Cursor(file.read(section), big_endian=file.big_endian)
                self._reader.read_section(content, found)
        records = first_of_each(self.mappings, found, by_files=False)
        binary = Binary(file.name, records, frozenset(versions), _rustc_of(file))
        if not file.is_linked:
            return binary
        is_correlated = bool(file.sections(_CORRELATED_NAMES))
        return binary._replace(
            is_linked=True, build_id=file.build_id(), is_correlated=is_correlated
        )

    def _read_names(self, file: ObjectFile) -> None:
        for section in file.sections(_NAMES) + file.sections(_CORRELATED_NAMES):
            content = Cursor(file.read(section))
            content.skip_zeros()  # The Windows runtime puts a byte in front.
            with _blaming(file, section):
                self._names.begin_profile(content)

    def _read_records_in(self, file: ObjectFile, unit: _Unit, number: int, found: Column) -> None:
        """Up to version 3, a unit holds its records, and their mappings after its file names."""
        records, bodies = (
            Cursor(unit.section, start, end, big_endian=file.big_endian)
            for start, end in (unit.records, unit.bodies)
        )
        if not unit.version.names_by_address:
            self._reader.read_unit(records, bodies, number, found)
            return
        names = file.section(_NAMES)
        while records.remaining:
            place, address = records.offset, records.uint(file.pointer_size)
            length, size, hashed = records.uint(4), records.uint(4), records.uint(8)
            if not (names and 0 <= address - names.address <= names.size - length):
                raise KernelFault("unknown-name", place, address)
            name = self.mappings.names.add(file.read(names, address - names.address, length))
            self._reader.read_one(bodies, size, name, hashed, number, found)

    def _intern_unit(self, unit: _Unit) -> int:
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


class _Unit(NamedTuple):
    """What one source file's compilation put in the section of units."""

    version: MappingVersion
    section: bytes
    records: tuple[int, int]
    """Where they start and end in the section."""
    file_names: bytes
    bodies: tuple[int, int]


def _units_of(file: ObjectFile, section: Section) -> Iterator[_Unit]:
    """Each unit has its own version: one executable may hold C and Rust of different releases."""
    content = file.read(section)
    header = struct.Struct(">4I" if file.big_endian else "<4I")
    offset = 0
    while offset < len(content):
        if not any(content[offset : offset + 8]):
            offset += 8  # A linker's padding.
            continue
        start = offset + header.size
        if start > len(content):
            raise KernelFault("truncated", offset, header.size)
        record_count, names_size, bodies_size, stored_version = header.unpack_from(content, offset)
        version = MAPPING_VERSIONS.get(stored_version + 1)
        if version is None:
            place, newest = file.place(section, start - 4), max(MAPPING_VERSIONS)
            raise errors.unknown_version(stored_version + 1, newest, file.name, place)
        record_size = _RECORD_SIZE + (file.pointer_size - 4 if version.names_by_address else 0)
        names = start + record_count * record_size
        bodies = names + names_size
        end = bodies + bodies_size
        if end > len(content):
            raise KernelFault("truncated", offset, end - offset)
        yield _Unit(version, content, (start, names), content[names:bodies], (bodies, end))
        offset = end + -end % 8


@contextmanager
def _blaming(file: ObjectFile, section: Section) -> Iterator[None]:
    """Gives a fault at an offset in the section the binary's name, and its place in the binary."""
    try:
        yield
    except KernelFault as fault:
        place = file.place(section, fault.place)
        raise errors.from_fault(fault, section.name, file.name, place) from None
    except ProfileError as problem:
        cause = problem.diagnostic
        if cause.file:
            raise
        place = file.place(section, cause.offset or 0)
        raise error(cause.code, cause.message, file=file.name, offset=place) from None


def _rustc_of(file: ObjectFile) -> bytes:
    return file.content(".comment").partition(b"rustc version ")[2].partition(b"\0")[0]
