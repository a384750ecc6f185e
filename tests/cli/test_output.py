"""Whatever happens during the write, the old output stays whole."""

import os
import pty
import resource
import signal
import stat
import subprocess
import sys

import pytest

from support import PROFDATA, profdata, run
from support.instr import INSTR, record

SOURCE = INSTR / "text/many-fe.proftext"
# Signals itself when the new content is written and only the rename is left.
INTERRUPTED = """
import os, sys
from profdata._cli.main import run
number = int(sys.argv.pop(1))
sys.addaudithook(lambda event, _: event == "os.rename" and os.kill(os.getpid(), number))
run()
"""


@pytest.fixture
def output(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    return path


def test_bad_input_leaves_the_output_alone(output):
    profdata("merge", SOURCE, INSTR / "manifest.tsv", "-o", output, status=1)
    assert output.read_bytes() == b"old"


def test_a_file_size_limit(output):
    done = subprocess.run(
        [PROFDATA, "merge", SOURCE, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
    )
    assert (done.returncode, output.read_bytes()) == (1, b"old")
    assert f"error: {output}: File too large".encode() in done.stderr
    assert os.listdir(output.parent) == ["out"]


def test_a_full_device():
    assert b"No space left" in profdata("merge", SOURCE, "-o", "/dev/full", status=1).stderr
    with open("/dev/full", "wb") as full:
        done = subprocess.run([PROFDATA, "merge", SOURCE], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_the_write(number, output):
    command = (sys.executable, "-c", INTERRUPTED, int(number), "merge", SOURCE, "-o", output)
    done = run(*command, status=None)
    assert done.returncode in (-number, 128 + number)
    assert (output.read_bytes(), done.stderr) == (b"old", b"")
    assert len(os.listdir(output.parent)) == (2 if number == signal.SIGKILL else 1)


def test_what_a_killed_merge_left_is_not_counted_again(tmp_path):
    output = tmp_path / "out"
    (tmp_path / "input").write_bytes(SOURCE.read_bytes())
    killed = (
        sys.executable,
        "-c",
        INTERRUPTED,
        int(signal.SIGKILL),
        "merge",
        tmp_path,
        "-o",
        output,
    )
    run(*killed, status=-signal.SIGKILL)
    assert profdata("merge", tmp_path).stdout == profdata("merge", SOURCE).stdout


def test_permissions_and_links_are_kept(output):
    output.chmod(0o640)
    link = output.with_name("link")
    link.symlink_to(output.name)
    profdata("merge", SOURCE, "-o", link)
    assert link.is_symlink()
    assert stat.S_IMODE(output.stat().st_mode) == 0o640
    assert output.read_bytes() == profdata("merge", SOURCE).stdout


def test_devices_and_pipes_are_written_in_place(tmp_path):
    profdata("merge", SOURCE, "-o", os.devnull)
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with subprocess.Popen([PROFDATA, "merge", SOURCE, "-o", pipe]):
        assert pipe.read_bytes() == profdata("merge", SOURCE, "-o", "/dev/stdout").stdout


def test_a_closed_pipe_is_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROFDATA, "merge", SOURCE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_closed_standard_streams(tmp_path):
    def without(redirection, *words, status):
        return run("sh", "-c", f'"$@" {redirection}', "sh", PROFDATA, *words, status=status)

    assert b"error: -: Bad file" in without(">&-", "merge", SOURCE, status=1).stderr
    assert b"error: -: Bad file" in without("<&-", "show", "-", status=1).stderr
    noisy = ("merge", "-text", "-use-md5", SOURCE)
    for log in ("2>&-", "2>/dev/full"):
        assert without(log, *noisy, status=0).stdout == profdata(*noisy).stdout


@pytest.mark.parametrize("name", ["out/", "new/", ""])
def test_a_name_that_is_no_file_s_replaces_nothing(name, output):
    profdata("merge", SOURCE, "-o", name, cwd=output.parent, status=1)
    assert (os.listdir(output.parent), output.read_bytes()) == (["out"], b"old")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_terminal_gets_neither_binary_nor_control_characters(name, tmp_path):
    source = tmp_path / "source"
    source.write_text(":ir\n" + record("a\x1b[2Jb", 1, [1]))
    screen, terminal = pty.openpty()
    statuses = [
        subprocess.run(
            [PROFDATA, "merge", source, "-o", name, *options], stdout=terminal
        ).returncode
        for options in ((), ("-text",))
    ]
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert statuses == [1, 0]
    assert b"a\\x1b[2Jb" in shown
