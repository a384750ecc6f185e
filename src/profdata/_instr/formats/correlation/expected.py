"""The records that the compiler expects of a profile, taken from an instrumented binary."""

from __future__ import annotations

import os

from profdata._base.diagnostics import KernelFault, ProfileError, Warn, error
from profdata._base.hints import Iterator
from profdata._base.workers import ONE_THREAD
from profdata._instr.formats.correlation.binaries import RecordTable, probe_table
from profdata._instr.formats.correlation.kind import flags_of, has_single_byte_counters
from profdata._instr.formats.correlation.probes import Probe, read_probes
from profdata._instr.formats.correlation.sections import (
    BITMAPS,
    CORRELATED_RECORDS,
    COUNTERS,
    ORDINARY_RECORDS,
    bitmaps_extent,
    counters_extent,
)
from profdata._instr.formats.layouts import RAW_VERSIONS
from profdata._instr.formats.raw.header import Encoding, Header
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import Descriptors, plan_records
from profdata._instr.kernels.records import Records
from profdata._instr.model.producers import unknown_producer
from profdata._instr.model.profile import InstrModel
from profdata._native.column import Column, filled
from profdata._native.names import Names
from profdata._objects.object_file import ObjectFile
from profdata._objects.opening import architectures_of, linked_objects, open_object

# Before version 4, a record finds its name through a pointer that only the loader fills in.
_VERSIONS = [each for each in reversed(RAW_VERSIONS.values()) if each.number >= 4 and each.released]
# Raw version 4 does not fix the number of value kinds: clang had one, and later two. A record with
# one kind has zeros in place of the second, so it can be read as having two.
_OLD_VALUE_KINDS = 2
_VTABLE_SITES = 2


def expected_profile(
    path: str, warn: Warn, *, content: bytes | memoryview | None = None
) -> InstrModel:
    """Each function of a linked binary once, with its hash, counters and value sites, all zero.

    The binary need not have run, and may be built for correlation. With `content`, `path` only
    names it. Of a universal file, the first slice is taken.
    """
    arch = next(iter(architectures_of(path, content=content)), None)
    with open_object(path, arch, content=content) as file:
        _require_instrumented(file)
        names = NameReader(Names(), ONE_THREAD)
        encodings, tables = _read_tables(file, names, warn)
        hashes = [each for table in tables for each in table.hash]
        if not hashes:
            hint = "a build for correlation must not be stripped; on macOS it needs its dSYM"
            raise error("bad-binary", "the binary has no profile records", file=path, hint=hint)
        flags = flags_of(file, [each.version.number for each in encodings], hashes, warn)
        encoding = encodings[0]._replace(flags=flags)
        zeroed = [_zeroed(table, file, encoding, names) for table in tables]
        records = _without_repeats(zeroed, names.resolver.names)
        build_id = file.build_id()
    return InstrModel(
        (records,),
        flags,
        producers=frozenset([unknown_producer(records, flags)]),
        binary_ids=(build_id,) if build_id else (),
    )


def _require_instrumented(file: ObjectFile) -> None:
    counters = file.section(COUNTERS)
    if not file.is_linked:
        cause, hint = "this is an object file", "give the linked binary"
    elif counters is None:
        cause = "the binary is not instrumented"
        hint = "build it with -fprofile-generate or -fprofile-instr-generate"
    elif counters.size and not counters.stored_size and file.format != "PE":
        cause, hint = "this is only a debug file", "give the binary itself"
    else:
        # Memory is taken in proportion to these sections, so they must lie within the file.
        for section in (counters, *file.sections(BITMAPS)):
            file.read(section, size=0)
        return
    raise error("bad-binary", cause, file=file.name, hint=hint)


def _read_tables(
    file: ObjectFile, names: NameReader, warn: Warn
) -> tuple[list[Encoding], list[Descriptors]]:
    """The encodings that fit, and the records from each place that a build can put them in."""
    encodings = [
        Encoding(each, file.pointer_size, file.big_endian, 0, each.value_kinds or _OLD_VALUE_KINDS)
        for each in _VERSIONS
    ]
    tables = []
    for sections in (ORDINARY_RECORDS, CORRELATED_RECORDS):
        if any(file.content(sections[0])):
            size, table = _read_records(file, sections, encodings, names)
            encodings = [each for each in encodings if each.record.size == size]
            tables.append(table)
    described = sum(sum(table.counter_count) for table in tables)
    width = 1 if has_single_byte_counters(file) else 8
    if described < counters_extent(file).size // width and (probes := list(_probes(file, warn))):
        tables.append(probe_table(probes).describe(encodings[0], names))
    return encodings, tables


def _read_records(
    file: ObjectFile, sections: tuple[str, str], encodings: list[Encoding], names: NameReader
) -> tuple[int, Descriptors]:
    """The size of a record and the records, by the first encoding that makes sense of them all.

    The version that the binary states is no guide: the runtime's may differ from the objects'.
    """
    records, joined_names = map(file.content, sections)
    # compiler-rt's InstrProfilingPlatformWindows.c puts a zeroed item at each end of a section.
    has_markers = file.format == "PE" and sections == ORDINARY_RECORDS
    for encoding in encodings:
        size = encoding.record.size
        if has_markers and not any(records[:size]):
            table = RecordTable(records[size:-size], joined_names[1:], 0, 0, relative=False)
        else:
            table = RecordTable(records, joined_names, 0, 0, relative=False)
        try:
            found = table.describe(encoding, names)
        except (ProfileError, KernelFault, ValueError):
            continue
        # Version 9 has a bitmap's size where 10 counts the vtable sites, which only IR has.
        has_vtable_sites = any(map(any, found.sites_by_kind[_VTABLE_SITES:]))
        if all(found.counter_count) and not (has_vtable_sites and bitmaps_extent(file).size):
            return size, found
    section = file.sections(sections[0])[0]
    raise error(
        "bad-binary",
        f"the records in section {section.name} fit no raw version",
        file=file.name,
        offset=file.place(section, 0),
        hint="the file is damaged, links objects of several compilers, or is newer than profdata",
    )


def _probes(file: ObjectFile, warn: Warn) -> Iterator[Probe]:
    yield from read_probes(file, warn, most_warnings=5)
    if file.format == "Mach-O" and os.path.isdir(bundle := f"{file.name}.dSYM"):
        for debug_file in linked_objects(bundle):
            if debug_file.build_id() == file.build_id():
                yield from read_probes(debug_file, warn, most_warnings=5)


def _zeroed(
    descriptors: Descriptors, file: ObjectFile, encoding: Encoding, names: NameReader
) -> Records:
    """The table that the raw reader would make if the program wrote its profile before it ran.

    Where the counters lie does not matter, and in a PIE only the loader would know.
    """
    zeros = filled(len(descriptors.name), 0)
    descriptors = descriptors._replace(counter_offset=zeros, bitmap_offset=zeros)
    sections = {
        "counters": (0, counters_extent(file).size),
        "bitmaps": (0, bitmaps_extent(file).size),
    }
    stored = sum(
        each.stored_size for name in (COUNTERS, BITMAPS) for each in file.sections(name)[:1]
    )
    header = Header(encoding, {}, 0, sections, stored)
    try:
        template = plan_records(descriptors, header, names.resolver.names).template
    except ProfileError as problem:
        raise file.damaged(problem.diagnostic.message) from None
    rows = len(template)
    template = template.replace(bitmaps=filled(template.bitmap_starts[rows], 0))
    return template.with_counts(filled(template.counter_starts[rows], 0), 0)


def _without_repeats(tables: list[Records], names: Names) -> Records:
    """Each object that defines an inline or weak function may have left a record of it."""
    united = Records(names)
    seen: set[tuple[int, int]] = set()
    for table in tables:
        rows = Column()
        for row, key in enumerate(zip(table.name, table.hash, strict=True)):
            if key not in seen:
                seen.add(key)
                rows.append(row)
        united.append(table, rows)
    return united
