"""Finds the commands on a page of the manual, and runs them."""

import os
import re
import shlex
import shutil

import profdata
from support import PROFDATA, ROOT, run, tool

RUST = "1.95.0"
# These take minutes. tests/test_install.py installs, .ci/run has the targets of make and
# scripts/test-wheel, and tests/coverage/test_report_outputs.py runs the demo.
BUILDING = re.compile(r"^(pipx? install|make (demo|test|wheels)|scripts/test-wheel)\b.*\n", re.M)


def blocks_of(page, *languages):
    """The language and the text of each fenced block that is in one of these."""
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S)
    return [block for block in blocks if block[0] in languages]


class Shell:
    """A folder to work in, and programs for its `PATH`."""

    def __init__(self, root):
        self.folder, self._programs = root / "work", root / "bin"
        self.folder.mkdir()
        self._programs.mkdir()
        folders = (self._programs, PROFDATA.parent, os.environ["PATH"])
        self.environment = {"PATH": os.pathsep.join(map(str, folders))}

    def copy(self, files):
        """`files` has the source of each name."""
        for name, source in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, self.folder / name)

    def add_program(self, name, *words):
        script = self._programs / name
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)

    def add_compilers(self):
        self.add_program("clang", tool("clang", 22, "clang"))
        self.add_program("clang++", tool("clang", 22, "clang"), "--driver-mode=g++")
        self.add_program("rustc", tool("rust", RUST, "rustc"), "-Clinker=cc")

    def run(self, script, status=0):
        """What the script prints on both streams."""
        script = "exec 2>&1\n" + BUILDING.sub("", script)
        command = ("bash", "-eo", "pipefail", "-c", script)
        done = run(*command, cwd=self.folder, env=self.environment, status=None)
        assert done.returncode == status, script + done.stdout.decode()
        return done.stdout.decode()

    def follow(self, page, console_status=0):
        """Run a page's blocks. A `console` block must print just what it shows."""
        printed = ""
        for language, block in blocks_of(page, "sh", "console"):
            if language == "sh":
                printed += self.run(block)
            else:
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                    assert self.run(command, console_status) == shown
        return printed

    def read(self, name):
        return profdata.read(self.folder / name)

    def text(self, name):
        return (self.folder / name).read_text()
