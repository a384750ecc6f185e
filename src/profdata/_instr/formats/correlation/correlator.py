"""Finds the binary that wrote a profile, and takes from it the records that the profile lacks."""

from __future__ import annotations

import os
from threading import Lock

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, Warn, error
from profdata._base.hints import Sequence
from profdata._instr.formats.correlation.binaries import Binary, Source, read_binaries
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.formats.sections import read_binary_ids
from profdata._instr.kernels.irregular import joined, picked, rows_with_new_keys
from profdata._native.column import Column, filled
from profdata._objects.finding import BinaryFinder

# Threads take turns, so that the second to need a binary finds it decoded.
_DECODING = Lock()


class Correlator:
    """Completes raw profiles with the records in their binaries.

    A merge has one. Its threads share it, and a copy can be sent to another process.

    The binaries in `files` are decoded at once, those of the `finder` when first needed. `source`
    says where the latter keep their records. It may be missing, as memory profiles need none.
    """

    def __init__(
        self,
        files: Sequence[tuple[str, Source]],
        warn: Warn,
        *,
        finder: BinaryFinder | None = None,
        source: Source | None = None,
        most_warnings: int = 5,
    ) -> None:
        self._named = [
            binary
            for path, kind in dict.fromkeys(files)
            for binary in read_binaries(path, kind, warn, most_warnings)
        ]
        self._warn: Warn | None = warn
        self._finder = finder or BinaryFinder()
        self._source = source
        self._most_warnings = most_warnings
        self._looked_up: dict[bytes, Binary | Diagnostic] = {}

    def __getstate__(self) -> dict[str, object]:
        """A copy in another process cannot warn the user, so the client repeats its `searches`."""
        return vars(self) | {"_warn": None}

    def searches(self) -> set[tuple[bytes, bool]]:
        """The build IDs that the finder was asked for, and whether each was found."""
        return {(key, not isinstance(found, Diagnostic)) for key, found in self._looked_up.items()}

    def finds(self, build_id: bytes) -> bool:
        """Whether the finder has a usable binary with this build ID."""
        try:
            self._look_up(build_id)
        except ProfileError:
            return False
        return True

    def complete(
        self, content: memoryview, header: Header, own: Descriptors, names: NameReader
    ) -> Descriptors:
        """The profile's `own` records, and then those that only its binary has."""
        tables = [own]
        for binary in self._find(read_binary_ids(header.section(content, "binary IDs")), header):
            sources = [binary.correlated]
            if binary.ordinary and not len(own.name):
                sources.append(binary.ordinary)
            try:
                tables += [each.describe(header.encoding, names) for each in sources]
            except (ProfileError, KernelFault, ValueError):
                raise _mismatch(
                    f"the records in {binary.path} are damaged, or not all of the profile's raw "
                    f"version, {header.encoding.version.number}"
                ) from None
        return _united(tables)

    def _find(self, ids: tuple[bytes, ...], header: Header) -> list[Binary]:
        """More than one, if the same build was given in more than one way."""
        if not ids:
            return self._find_by_size(header)
        found = [binary for binary in self._named if binary.build_id in ids]
        found = found or [self._look_up(ids[0])]
        for binary in found:
            if not _could_have_written(binary, header):
                raise _mismatch(f"{binary.path} has the profile's build ID, but other counters")
        return found

    def _find_by_size(self, header: Header) -> list[Binary]:
        found = [binary for binary in self._named if _could_have_written(binary, header)]
        if not found:
            raise _mismatch(
                "the profile has no build ID, and no binary that was named has its "
                f"{header.fields['counter_count']:,} counters"
            )
        if len({binary.build_id or os.path.realpath(binary.path) for binary in found}) > 1:
            paths = ", ".join(dict.fromkeys(binary.path for binary in found))
            raise _mismatch(
                f"the profile has no build ID, and could come from any of {paths}",
                hint="link with -Wl,--build-id, or merge each binary's profiles separately",
            )
        return found

    def _look_up(self, build_id: bytes) -> Binary:
        with _DECODING:
            if build_id not in self._looked_up:
                try:
                    self._looked_up[build_id] = self._search(build_id)
                except ProfileError as problem:
                    self._looked_up[build_id] = problem.diagnostic
        found = self._looked_up[build_id]
        if isinstance(found, Diagnostic):
            raise ProfileError(found)
        return found

    def _search(self, build_id: bytes) -> Binary:
        digits = build_id.hex()
        if self._finder.searches and not self._source:
            message = "Expected --correlate when --debug-file-directory or --debuginfod is provided"
            raise error("bad-option", message)
        if self._source and (path := self._finder.find(build_id)):
            warn = self._warn or (lambda _: None)
            found = read_binaries(path, self._source, warn, self._most_warnings)
            return next((each for each in found if each.build_id == build_id), found[0])
        if len(self._named) == 1 and not self._finder.searches:
            raise _mismatch(f"the profile has build ID {digits}, but {_identity(self._named[0])}")
        raise _mismatch(f"Missing build ID: {digits}: {self._finder.explain_miss(build_id)}")


def _identity(binary: Binary) -> str:
    return f"{binary.path} has {binary.build_id.hex() if binary.build_id else 'none'}"


def _could_have_written(binary: Binary, header: Header) -> bool:
    encoding = header.encoding
    return (
        # On Windows the section need not end with a whole counter, and the runtime rounds up.
        -(-binary.counters_size // encoding.counter_size) == header.fields["counter_count"]
        and binary.pointer_size == encoding.pointer_size
        and binary.big_endian == encoding.big_endian
    )


def _mismatch(
    cause: str, hint: str = "give the unstripped binary, or the debug file, of the build that ran"
) -> ProfileError:
    return error("binary-mismatch", f"unable to correlate profile: {cause}", hint=hint)


def _united(tables: list[Descriptors]) -> Descriptors:
    """An inline function is described by each object that has it, but has one set of counters.

    Only the first table, the profile's own, has value sites: the runtime sees no other.
    """
    own = tables[0]
    rows = rows_with_new_keys(joined([each.counter_offset for each in tables]), len(own.name))

    def column(field: str) -> Column:
        united: Column = picked(joined([getattr(each, field) for each in tables]), rows)
        return united

    no_sites = filled(len(rows) - len(own.name), 0)
    return Descriptors(
        name=column("name"),
        hash=column("hash"),
        counter_offset=column("counter_offset"),
        counter_count=column("counter_count"),
        bitmap_offset=column("bitmap_offset"),
        bitmap_size=column("bitmap_size"),
        sites_by_kind=[joined([sites, no_sites]) for sites in own.sites_by_kind],
    )
