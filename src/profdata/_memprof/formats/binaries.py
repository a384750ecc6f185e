"""Finds the binary of each segment of a raw file, and the frames at that binary's addresses."""

from __future__ import annotations

import os
from threading import Lock

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, error
from profdata._base.functions import lru_cache
from profdata._base.hints import Iterable, Sequence
from profdata._memprof.kernels.read_raw import Dump, KnownAddresses
from profdata._memprof.model.names import function_name
from profdata._memprof.model.profile import Segment
from profdata._objects.dwarf.symbolizer import Frame, Symbolizer
from profdata._objects.finding import BinaryFinder

# `isRuntimePath` of LLVM's MemProfReader.cpp: the files that replace malloc and new.
_ALLOCATOR_FILES = (
    b"memprof_malloc_linux.cpp",
    b"memprof_interceptors.cpp",
    b"memprof_new_delete.cpp",
)
# The whole runtime is built with line tables only, which is not the user's fault.
_RUNTIME_PREFIXES = (b"memprof_", b"sanitizer_")
_PAGE = 4096
_LINE_OFFSETS = 1 << 32


class Binary:
    """An executable or a shared library. Threads share it, so each address is looked up once."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._symbolizer = Symbolizer(path)
        self.build_id = self._symbolizer.build_id
        self.has_debug_info = self._symbolizer.has_debug_info
        self._lock = Lock()
        self._known = KnownAddresses()
        self._warnings: dict[Diagnostic, None] = {}

    def resolve(self, dump: Dump, first: int, stop: int, bias: int, warn: Warn) -> None:
        """Give the dump the frames of its addresses from `first` to `stop`, which are ours."""
        with self._lock:
            unknown = dump.unknown(first, stop, bias, self._known)
            for address, frames in self._symbolizer.frames_of(unknown, self._note).items():
                self._known.add(address, self._kept(frames))
            dump.resolve(first, stop, bias, self._known)
            for warning in self._warnings:
                warn(warning)

    def bias_if_sized_as(self, segment: Segment) -> int | None:
        """What the loader added to our addresses, if the segment has as many pages as our code."""
        pages = _pages(segment.start, segment.end)
        for own in self._symbolizer.segments:
            own_pages = _pages(own.address, own.address + own.size)
            if own.executable and own_pages.stop - own_pages.start == pages.stop - pages.start:
                return (pages.start - own_pages.start) * _PAGE % 2**64
        return None

    def _note(self, warning: Diagnostic) -> None:
        self._warnings[warning] = None

    def _kept(self, frames: Sequence[Frame]) -> list[tuple[bytes, int, int]]:
        """None of an address that lies in no function, or in the runtime's allocator."""
        if not frames:
            return []
        file = frames[0].file.rpartition(b"/")[2]
        if frames[0].line_tables_only and not file.startswith(_RUNTIME_PREFIXES):
            message = (
                "some of its code was compiled without -fdebug-info-for-profiling, so its frames "
                "are missing or have wrong names and line offsets, and clang will not match them"
            )
            hint = "compile with -gmlt -fdebug-info-for-profiling, and run the program again"
            self._note(Diagnostic("line-offsets-spoiled", message, file=self.path, hint=hint))
        if not frames[0].function or file in _ALLOCATOR_FILES:
            return []
        return [
            (
                function_name(frame.function),
                (frame.line - frame.declaration_line) % _LINE_OFFSETS,
                frame.column % _LINE_OFFSETS,
            )
            for frame in frames
        ]


def _pages(start: int, end: int) -> range:
    return range(start // _PAGE, -(-end // _PAGE))


class ProfiledBinaries:
    """The binaries that the user named, and the places where to look for more by build ID."""

    def __init__(
        self, paths: Iterable[str], directories: Iterable[str] = (), *, debuginfod: bool = False
    ) -> None:
        self._directories = tuple(directories)
        self._debuginfod = debuginfod
        self._identity = os.urandom(16)
        self.named = [Binary(path) for path in dict.fromkeys(paths)]
        self._finder = BinaryFinder((), self._directories, debuginfod=debuginfod)
        self._lock = Lock()
        self._by_id: dict[bytes | None, Binary | None] = {
            binary.build_id: binary for binary in reversed(self.named) if binary.has_debug_info
        }

    def __reduce__(self) -> tuple[object, ...]:
        paths = tuple(os.path.abspath(binary.path) for binary in self.named)
        directories = tuple(map(os.path.abspath, self._directories))
        return _on_this_machine, (self._identity, paths, directories, self._debuginfod)

    def with_build_id(self, build_id: bytes) -> Binary | None:
        """A file with that build's debug information. A named binary that has none is an error."""
        with self._lock:
            if build_id not in self._by_id:
                path = self._finder.find(build_id)
                self._by_id[build_id] = Binary(path) if path else None
            found = self._by_id[build_id]
        if found and found.has_debug_info:
            return found
        for binary in self.named:
            if binary.build_id == build_id:
                raise _no_debug_info(binary)
        return None

    def by_size(self, segments: Sequence[Segment]) -> dict[Segment, tuple[Binary, int]]:
        """The binary and the bias of some of the segments of a raw file that has no build IDs.

        A binary takes the segment that lies where it was linked, or else the only one of its size.
        """
        found = {}
        for binary in self.named:
            biases = {each: binary.bias_if_sized_as(each) for each in segments}
            fitting = {each: bias for each, bias in biases.items() if bias is not None}
            fitting = {each: bias for each, bias in fitting.items() if not bias} or fitting
            if len(fitting) > 1:
                message = f"the profile has no build IDs, and several segments fit {binary.path}"
                raise error("binary-mismatch", message, hint="link the program with -no-pie")
            for segment, bias in fitting.items():
                if not binary.has_debug_info:
                    raise _no_debug_info(binary)
                found[segment] = binary, bias
        return found

    def none_matches(self, segments: Sequence[Segment]) -> ProfileError:
        """The error for a raw file none of whose segments has a binary."""
        ids = list(dict.fromkeys(each.build_id for each in segments if each.build_id))
        listed = ", ".join(build_id.hex() for build_id in ids)
        if not self.named:
            message = "Path to profiled binary is empty"
            if ids:
                message += f", expected binary with one of the following build ids: {listed}"
            if ids and self._finder.searches:
                message += f"; of the first, {self._finder.explain_miss(ids[0])}"
            hint = "name the program that wrote the file with --profiled-binary"
            return error("needs-binary", message, hint=hint)
        paths = ", ".join(binary.path for binary in self.named)
        if ids and not any(binary.build_id for binary in self.named):
            hint = "link the program with -Wl,--build-id, and run it again"
            return error("binary-mismatch", f"No build id found in binary {paths}", hint=hint)
        message = f"No matching executable segments found in binary {paths}"
        if ids:
            message += f": the profile is of the build IDs {listed}"
        return error("binary-mismatch", message, hint="name the very build that ran")


def _no_debug_info(binary: Binary) -> ProfileError:
    hint = "name its debug file, or compile with -gmlt -fdebug-info-for-profiling"
    return error("bad-binary", f"{binary.path} has no debug information", hint=hint)


@lru_cache(maxsize=1)
def _on_this_machine(
    identity: bytes, paths: tuple[str, ...], directories: tuple[str, ...], debuginfod: bool
) -> ProfiledBinaries:
    """All the tasks of one merge that come to a worker of a cluster share the looked-up frames."""
    return ProfiledBinaries(paths, directories, debuginfod=debuginfod)
