"""Takes from an object what coverage needs. It shares nothing, so any thread may do it."""

from __future__ import annotations

import struct
from contextlib import contextmanager

from profdata._base.diagnostics import KernelFault, ProfileError, error
from profdata._base.hints import Iterable, Iterator, NamedTuple
from profdata._coverage import errors
from profdata._coverage.versions import MAPPING_VERSIONS, MappingVersion
from profdata._objects.object_file import ObjectFile, Section

_UNITS = "__llvm_covmap"
_FUNCTIONS = "__llvm_covfun"
_NAMES = "__llvm_prf_names"
_CORRELATED_NAMES = "__llvm_covnames"
# A record of versions 2 and 3. In version 1, an address and a length stand for its first 8 bytes.
_RECORD_SIZE = 20


class Unit(NamedTuple):
    """What one source file's compilation put in the section of units."""

    version: MappingVersion
    section: Section
    content: bytes
    records: tuple[int, int]
    """Where they start and end in the section."""
    file_names: bytes
    bodies: tuple[int, int]


class LoadedObject(NamedTuple):
    """An object with mappings, whose file may be closed by now."""

    file: ObjectFile
    units: list[Unit]
    names: list[tuple[Section, bytes]]
    """If it has no section of names, nothing else is loaded either."""
    functions: list[tuple[Section, bytes]]
    rustc: bytes = b""
    build_id: bytes | None = None
    is_correlated: bool = False


def load_objects(objects: Iterable[ObjectFile]) -> Iterator[LoadedObject]:
    """Those without a mapping are passed over."""
    for file in objects:
        names = file.sections(_NAMES) + file.sections(_CORRELATED_NAMES)
        if not names and file.sections(_FUNCTIONS):
            yield LoadedObject(file, [], [], [])
        elif names and file.sections(_UNITS):
            units: list[Unit] = []
            for section in file.sections(_UNITS):
                with blaming(file, section):
                    units += _units_of(file, section)
            yield LoadedObject(
                file,
                units,
                [(section, file.read(section)) for section in names],
                [(section, file.read(section)) for section in file.sections(_FUNCTIONS)],
                file.content(".comment").partition(b"rustc version ")[2].partition(b"\0")[0],
                file.build_id() if file.is_linked else None,
                file.is_linked and bool(file.sections(_CORRELATED_NAMES)),
            )


def _units_of(file: ObjectFile, section: Section) -> Iterator[Unit]:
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
        yield Unit(version, section, content, (start, names), content[names:bodies], (bodies, end))
        offset = end + -end % 8


@contextmanager
def blaming(file: ObjectFile, section: Section) -> Iterator[None]:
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
