"""Which tests ran each line."""

from __future__ import annotations

import os
from _thread import allocate_lock
from bisect import bisect_left

from profdata._base import optional
from profdata._base.hints import Container
from profdata._coverage.join import Join
from profdata._coverage.kernels.report_tables import packed_lines, unpacked_lines
from profdata._coverage.project.model import ProjectFile
from profdata._coverage.project.uniting import united_packs
from profdata._instr.model.profile import InstrModel
from profdata._io.packing import COMPRESSED_SUFFIX
from profdata._native.column import Column

_LABEL = "test"
_EXTENSION = optional.pattern(rf"(?<=.)\.\w+(?:{COMPRESSED_SUFFIX})?\Z")


def test_of_file(name: str, naming: str) -> str:
    """The test of an input that names none: its `file` without the extension, or its `folder`."""
    if naming == "folder":
        return os.path.basename(os.path.dirname(os.path.abspath(name)))
    return _EXTENSION.sub("", os.path.basename(name))


class TestLines:
    """Works out what each profile alone ran. Several threads may call `add`."""

    def __init__(self, join: Join, wanted: Container[bytes], naming: str) -> None:
        self.by_file: dict[bytes, dict[str, bytes]] = {}
        """By the engine's path, what `ProjectFile.tests` holds."""
        self._join = join
        self._wanted = wanted
        self._naming = naming
        # Many tests run the same lines of a file equally often. Those share their bytes.
        self._distinct: dict[bytes, bytes] = {}
        self._lock = allocate_lock()

    def add(self, name: str, model: InstrModel) -> None:
        """A merge of several tests' profiles has all their labels, and stands as one test."""
        test = "+".join(model.labels.get(_LABEL, ())) or test_of_file(name, self._naming)
        ran = self._join.lines_run_by(model, self._wanted)
        with self._lock:
            for path, lines in ran.items():
                tests, packed = self.by_file.setdefault(path, {}), packed_lines(*lines)
                if test in tests:
                    tests[test] = united_packs([tests[test], packed])
                else:
                    tests[test] = self._distinct.setdefault(packed, packed)


def tests_of_line(file: ProjectFile, line: int) -> list[str]:
    """In the order of their names."""
    return [
        test for test in sorted(file.tests) if has_line(unpacked_lines(file.tests[test])[0], line)
    ]


def has_line(numbers: Column, line: int) -> bool:
    """Whether the ascending column holds this number."""
    row = bisect_left(numbers.view(), line)
    return row < len(numbers) and numbers[row] == line
