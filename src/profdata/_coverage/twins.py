"""Finds static functions that Clang gave one name although they are in different files.

Clang calls a static function FILE:NAME, where FILE lacks its folder (CodeGenPGO::setFuncName). So
`helper` in a/util.c and in b/util.c are *twins*, and the linker keeps the mapping of only one. The
profile still has the counters of both, and nothing tells which are whose.
"""

from __future__ import annotations

from collections import Counter

from profdata._base.hints import Collection
from profdata._coverage.kernels.mappings import Mappings
from profdata._coverage.views import Coverage
from profdata._instr.kernels.records import Records


def shared_file_names(mappings: Mappings) -> set[bytes]:
    """The names that files have in more than one folder. Rust's functions have no twins."""
    names = Counter(_file_name(mappings.paths[number]) for number in range(len(mappings.paths)))
    return {name for name, count in names.items() if count > 1 and not name.endswith(b".rs")}


def repeated_names(table: Records) -> list[bytes]:
    """The names of which one module has several functions."""
    return [table.names[name] for name, count in Counter(table.name).items() if count > 1]


def twins_among(
    repeated: Collection[bytes], file_names: Collection[bytes], coverage: Coverage
) -> list[bytes]:
    """A static function of a header is repeated too, but it is one function of the source."""
    suspects = {name.partition(b":")[0] for name in repeated}.intersection(file_names)
    twins = {
        function.name
        for path in coverage.paths
        if (file_name := _file_name(path)) in suspects
        for function in coverage.file(path).functions()
        if function.name in repeated and function.name.startswith(file_name + b":")
    }
    return sorted(twins)


def _file_name(path: bytes) -> bytes:
    return path.replace(b"\\", b"/").rpartition(b"/")[2]
