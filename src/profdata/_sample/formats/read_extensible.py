"""Reads Extensible Binary."""

from profdata._base.diagnostics import Diagnostic, KernelFault, Warn, error
from profdata._core.inflate import inflate
from profdata._core.origin import Origin
from profdata._core.releases import NEWEST_RELEASE, Releases
from profdata._core.summary import Summary
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._sample.formats import layouts
from profdata._sample.formats.faults import MALFORMED, Reading
from profdata._sample.formats.prefix import read_summary
from profdata._sample.formats.reading import ReaderCache, table_of, with_named_contexts
from profdata._sample.formats.sections import (
    Section,
    SectionTable,
    check_sections,
    read_section_table,
)
from profdata._sample.kernels.read_binary import BinaryReader, check_offsets, read_numbers
from profdata._sample.model.profile import SampleModel

INFLATED_LIMIT = 2**30
"""The most bytes that one compressed section may hold."""


def read_extensible(
    content: memoryview, reader_cache: ReaderCache, warn: Warn, wanted: Column | None = None
) -> SampleModel:
    """The profile in the file. With `wanted` hashes, it may lack other functions."""
    table = read_section_table(content)
    check_sections(table)
    named_contexts = not table.lists(layouts.CONTEXTS)
    contexts = table.has(layouts.CONTEXT)
    if contexts and named_contexts and table.has(layouts.FLAT):
        raise error(
            "malformed",
            f"{MALFORMED}: a context profile in the split layout has no table of contexts",
            hint="llvm-profdata loses them with -split-layout: make the file again without it",
        )
    model = _Sections(content, table, reader_cache, wanted).read()
    if named_contexts and contexts and model.hashed:
        message = "each context was hashed as a whole, so it is read as a function's name"
        warn(Diagnostic("hashed-contexts", message, hint="no compiler can match these names"))
        return model._replace(contexts=False)
    return with_named_contexts(model, reader_cache) if named_contexts else model


class _Sections:
    """Reads the sections in the table's order. Metadata waits for all the functions."""

    def __init__(
        self,
        content: memoryview,
        table: SectionTable,
        reader_cache: ReaderCache,
        wanted: Column | None,
    ) -> None:
        self._content = content
        self._table = table
        self._reader_cache = reader_cache
        self._wanted = wanted
        hashed = table.has(layouts.HASHED)
        self._reader = BinaryReader(reader_cache.names(hashed=hashed), hashed)
        self._reader.keyed_by_context = table.has(layouts.CONTEXT) and table.lists(layouts.CONTEXTS)
        self._reader.has_vtables = table.has(layouts.VTABLES)
        self._summary: Summary | None = None
        self._symbols = b""
        self._offsets: Column | None = None
        self._split_writers = Releases(layouts.FLAT_METADATA.first)

    def read(self) -> SampleModel:
        sections = [section for section in self._table.sections if section.size]
        for section in sections:
            if section.kind != layouts.METADATA:
                self._read(section)
        self._reader.end_functions()
        if self._reader.repeats:
            # An entry of metadata is for all the copies of a record, so they must be one by then.
            self._reader.continue_with(table_of(self._reader))
        for section in sections:
            if section.kind == layouts.METADATA:
                self._read(section)
        has_functions = any(section.kind == layouts.FUNCTIONS for section in sections)
        if self._summary and self._summary.functions and not has_functions:
            raise error(
                "malformed", f"{MALFORMED}: the summary counts functions, but none is there"
            )
        return SampleModel(
            self._reader.table,
            probes=self._table.has(layouts.CHECKSUMS),
            contexts=self._table.has(layouts.CONTEXT),
            flow_sensitive=self._table.has(layouts.FLOW_SENSITIVE),
            preinlined=self._table.has(layouts.PREINLINED),
            partial=self._table.has(layouts.PARTIAL),
            unique_suffixes=self._table.has(layouts.UNIQUE_SUFFIXES),
            symbols=self._reader_cache.symbols(self._symbols),
            origin=_origin(self._table, self._split_writers),
            stored_summary=self._summary,
        )

    def _read(self, section: Section) -> None:
        if section.kind not in layouts.SECTION_NAMES:
            return
        # An offset into inflated bytes would mean nothing to the user.
        with Reading(section.name, section.offset if section.has(layouts.COMPRESSED) else None):
            cursor = self._open(section)
            self._consume(section, cursor)
            if cursor.remaining:
                raise KernelFault("left-over", cursor.offset, cursor.remaining)

    def _open(self, section: Section) -> Cursor:
        cursor = Cursor(self._content, section.offset, section.offset + section.size)
        if not section.has(layouts.COMPRESSED):
            return cursor
        size = cursor.uleb()
        packed = cursor.take(cursor.uleb())
        if size > INFLATED_LIMIT:
            raise error(
                "limit-exceeded",
                f"{section.name} would inflate to {size:,} bytes; the limit is {INFLATED_LIMIT:,}",
                offset=section.offset,
            )
        return Cursor(inflate(packed, size, section.offset))

    def _consume(self, section: Section, cursor: Cursor) -> None:
        match section.kind:
            case layouts.SUMMARY:
                self._summary = read_summary(cursor)
            case layouts.NAMES:
                self._reader.read_names(cursor, section.has(layouts.FIXED_HASHES))
            case layouts.CONTEXTS:
                self._reader.read_contexts(cursor)
            case layouts.OFFSETS:
                self._offsets = read_numbers(cursor, 2)
            case layouts.FUNCTIONS:
                self._read_functions(cursor)
            case layouts.SYMBOLS:
                self._symbols += cursor.take(cursor.remaining)
                if self._symbols[-1:] not in (b"", b"\0"):
                    raise KernelFault("truncated", cursor.offset, 1)
            case layouts.METADATA:
                self._read_metadata(section, cursor)

    def _read_functions(self, cursor: Cursor) -> None:
        offsets, self._offsets = self._offsets, None
        if offsets is not None:
            check_offsets(offsets, cursor.remaining, cursor.offset)
        if self._wanted is None or offsets is None or self._may_spell_contexts():
            self._reader.read_functions(cursor)
        else:
            self._reader.read_functions_at(cursor, cursor.offset, offsets, self._wanted)
            cursor.skip(cursor.remaining)

    def _may_spell_contexts(self) -> bool:
        """Whether some name may be a whole context in brackets, as in LLVM 12 and 13.

        The offset table then cannot find a function by the name of its last frame. LLVM 12 sets no
        flag for contexts, so the names themselves are searched.
        """
        if self._table.lists(layouts.CONTEXTS) or self._table.has(layouts.HASHED):
            return False
        names = (each for each in self._table.sections if each.kind == layouts.NAMES and each.size)
        return any(b"[" in cursor.take(cursor.remaining) for cursor in map(self._open, names))

    def _read_metadata(self, section: Section, cursor: Cursor) -> None:
        fields = (section.has(layouts.CHECKSUMS), section.has(layouts.ATTRIBUTES))
        nested = self._table.lists(layouts.CONTEXTS) and not self._table.has(layouts.CONTEXT)
        if self._table.has(layouts.FLAT):
            # The split layout has the same sections in every release, so nothing says whether
            # inlinees have metadata. Try reading it as if they do.
            try:
                self._reader.read_metadata(self._open(section), *fields, True, False)
                nested = True
            except KernelFault:
                nested = False
            self._split_writers = layouts.NESTED_METADATA if nested else layouts.FLAT_METADATA
        self._reader.read_metadata(cursor, *fields, nested)


def _origin(table: SectionTable, split_writers: Releases) -> Origin:
    if table.lists(layouts.CONTEXTS):
        writers = layouts.NESTED_METADATA
    elif table.has(layouts.FLAT):
        writers = split_writers
    else:
        writers = (
            layouts.FLAT_METADATA if table.lists(layouts.METADATA) else layouts.FIRST_EXTENSIBLE
        )
    needs = [flag.since for flag in layouts.FLAGS if table.has(flag)]
    needs += [layouts.VERSIONS[table.version].releases.first, layouts.FIRST_EXTENSIBLE.first]
    if table.lists(layouts.CONTEXTS):
        needs.append(layouts.NESTED_METADATA.first)
    flat_metadata = table.has(layouts.CHECKSUMS) or table.has(layouts.ATTRIBUTES)
    needs += [writers.first] if flat_metadata else []
    last = writers.last if flat_metadata else NEWEST_RELEASE
    first = max(needs)
    written_by = Releases(max(first, writers.first), max(first, writers.last))
    return Origin("extbinary", table.version, written_by, Releases(first, max(first, last)))
