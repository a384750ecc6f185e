"""Runs `profdata coverage` in the test's own process, and reads its outputs."""

import json
import shutil
from collections import Counter
from typing import NamedTuple

from profdata._cli.main import main
from support import run
from support.compilers import COVERAGE, clang
from support.parcels import PARCELS


class Done(NamedTuple):
    out: str
    err: str


class Project:
    """A working directory to report in."""

    def __init__(self, folder, capfd, monkeypatch):
        self.folder = folder
        self._capfd = capfd
        folder.mkdir()
        monkeypatch.chdir(folder)

    def with_parcels(self):
        """The demo's sources, builds and `profdata.toml`."""
        shutil.copytree(PARCELS, self.folder, dirs_exist_ok=True)
        return self

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def build(self, release, program, *arguments, runs=((),)):
        """Compile into `program`, and leave a profile beside it for each list of arguments."""
        path = self.folder / program
        path.parent.mkdir(parents=True, exist_ok=True)
        clang(release, *COVERAGE, "-Wl,--build-id", *arguments, "-o", path, cwd=self.folder)
        for number, words in enumerate(runs):
            run(path, *words, env={"LLVM_PROFILE_FILE": f"{path}-{number}.profraw"})

    def profdata(self, *arguments, status=0):
        self._capfd.readouterr()
        found = main([str(word) for word in arguments])
        done = Done(*self._capfd.readouterr())
        assert found == status, done.err
        return done

    def label(self, profile, label):
        """A raw profile has no place for a label, so it becomes an indexed one."""
        self.profdata("merge", profile, "--label", label, "-o", profile)

    def coverage(self, *arguments, status=0):
        return self.profdata("coverage", *arguments, status=status)

    def json(self, *arguments, status=0):
        return json.loads(self.coverage(*arguments, "--json=-", status=status).out)

    def files(self, *arguments):
        """The files of the JSON report, by path."""
        return {file["path"]: file for file in self.json(*arguments)["files"]}


def tally(totals, measure):
    return totals[measure]["covered"], totals[measure]["total"]


def lcov_record(path, lines, *entries, test=""):
    """`lines` gives each line's count."""
    counts = [f"DA:{line},{count}" for line, count in lines.items()]
    return "\n".join([f"TN:{test}", f"SF:{path}", *entries, *counts, "end_of_record\n"])


def summed_lines(lcov):
    """Each file's line counts, added up over its records as lcov does."""
    files = {}
    for entry in lcov.splitlines():
        kind, _, value = entry.partition(":")
        if kind == "SF":
            lines = files.setdefault(value, Counter())
        elif kind == "DA":
            line, count = map(int, value.split(","))
            lines[line] += count
    return {path: dict(lines) for path, lines in files.items()}
