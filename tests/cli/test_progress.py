"""The bar of a long merge. A named pipe makes the merge last for as long as the test likes."""

import os
import re
import select
import subprocess
import sys
from contextlib import suppress

import pytest

from support import PROFDATA, posix_only
from support.instr import record

if sys.platform != "win32":
    import pty

pytestmark = posix_only("pseudo-terminals and named pipes")


@pytest.fixture
def slow_merge(tmp_path):
    """The command, and the pipe that it waits for after half of its bytes."""
    for name in ("a", "b"):
        (tmp_path / name).write_text(record("f", 1, [1]).ljust(1500, "\n"))
    os.mkfifo(tmp_path / "pipe")
    inputs = [tmp_path / name for name in ("a", "pipe", "b")]
    return [PROFDATA, "merge", "-j=1", "-o", tmp_path / "out", *inputs], tmp_path / "pipe"


class Terminal:
    def __init__(self, command):
        self._screen, device = pty.openpty()
        self.process = subprocess.Popen(command, stderr=device)
        os.close(device)
        self.shown = b""

    def read_until(self, words=None):
        """Without `words`, until the program ends."""
        with suppress(OSError):
            while words is None or words not in self.shown:
                assert select.select([self._screen], [], [], 60)[0], self.shown
                self.shown += os.read(self._screen, 4096)
        return self.shown.decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)


def test_a_long_merge_shows_files_bytes_and_time_left_and_then_clears_the_line(slow_merge):
    command, pipe = slow_merge
    with Terminal(command) as terminal:
        bar = terminal.read_until(b"left")
        assert re.match(r"\r 50%\|.+\| 1/3 files, 1.50kB/3.00kB, 00:\d\d left", bar)
        pipe.write_text(record("f", 1, [1]))
        assert re.search(r"left\r {79}\r\Z", terminal.read_until())
        assert terminal.process.wait() == 0


def test_coverage_has_the_bar_too(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (tmp_path / "a.c").write_text("code\n")
    with Terminal([PROFDATA, "coverage", "--quiet", "--root", tmp_path, pipe]) as terminal:
        terminal.read_until(b"0/1 files")
        pipe.write_text("SF:a.c\nDA:1,1\nend_of_record\n")
        assert re.search(r"\r {79}\rfound 0 profiles", terminal.read_until())
        assert terminal.process.wait() == 0


def test_messages_start_on_a_cleared_line(slow_merge):
    command, pipe = slow_merge
    with Terminal(command) as terminal:
        terminal.read_until(b"left")
        pipe.write_bytes(bytes(100))
        bars, _, messages = terminal.read_until().partition("warning: ")
    assert bars.endswith(" \r")
    assert "error: no profile can be merged" in messages
    assert "%" not in messages


def test_no_bar_is_shown_without_a_terminal(slow_merge):
    command, pipe = slow_merge
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        subprocess.run(["sh", "-c", 'sleep 1.5 >"$0"', pipe], timeout=60, check=True)
        [line] = process.stderr.read().splitlines()
        assert line.endswith(b"[inputs-left-out]")
    assert process.returncode == 0


def test_a_short_merge_shows_nothing_and_loads_no_library_for_it(slow_merge):
    command, _ = slow_merge
    program = (
        "import sys; from profdata._cli.main import main; main(sys.argv[1:]); "
        "late = {'tqdm', 'tarfile', 'zipfile', 'gzip', 'lzma', 'fsspec', 'distributed', 'pickle'}; "
        "print('loaded:', *late & set(sys.modules), file=sys.stderr)"
    )
    with Terminal([sys.executable, "-c", program, *command[1:-2]]) as terminal:
        assert terminal.read_until() == "loaded:\r\n"
