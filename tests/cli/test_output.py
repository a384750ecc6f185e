"""Whatever happens during the write, the old output stays whole."""

import errno
import os
import signal
import socket
import stat
import subprocess
import sys
import time

import pytest

from profdata import ProfileError
from profdata._io import names
from profdata._io.output import Output, write_file
from profdata._io.output_folder import OutputFolder
from support import PROFDATA, posix_only, profdata, run
from support.instr import INSTR, record

if sys.platform != "win32":
    import pty
    import resource

SOURCE = INSTR / "text/many-fe.proftext"
# Signals itself when the new content is written and only the rename is left.
INTERRUPTED = """
import os, sys
from profdata.__main__ import run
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


@posix_only("resource limits")
def test_a_file_size_limit(output):
    done = subprocess.run(
        [PROFDATA, "merge", SOURCE, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
    )
    assert (done.returncode, output.read_bytes()) == (1, b"old")
    assert f"error: {output}: File too large".encode() in done.stderr
    assert os.listdir(output.parent) == ["out"]


@posix_only("device files")
def test_a_full_device():
    assert b"No space left" in profdata("merge", SOURCE, "-o", "/dev/full", status=1).stderr
    with open("/dev/full", "wb") as full:
        done = subprocess.run([PROFDATA, "merge", SOURCE], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


@posix_only("signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGKILL"])
def test_a_signal_during_the_write(name, output):
    number = signal.Signals[name]
    command = (sys.executable, "-c", INTERRUPTED, int(number), "merge", SOURCE, "-o", output)
    done = run(*command, status=None)
    assert done.returncode == -number
    assert (output.read_bytes(), done.stderr) == (b"old", b"")
    assert len(os.listdir(output.parent)) == (2 if number == signal.SIGKILL else 1)


@posix_only("signals")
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


@posix_only("symbolic links")
def test_permissions_and_links_are_kept(output):
    output.chmod(0o640)
    link = output.with_name("link")
    link.symlink_to(output.name)
    profdata("merge", SOURCE, "-o", link)
    assert link.is_symlink()
    assert stat.S_IMODE(output.stat().st_mode) == 0o640
    assert output.read_bytes() == profdata("merge", SOURCE).stdout


@posix_only("named pipes")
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


@posix_only("the shell")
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


@posix_only("pseudo-terminals")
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


@posix_only("resource limits")
@pytest.mark.parametrize("words", [["merge"], ["show", "--all-functions"]])
def test_unbuffered_standard_output_is_whole_or_an_error(words, output):
    with output.open("wb") as file:
        done = subprocess.run(
            [PROFDATA, *words, SOURCE],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            stdout=file,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr) == (1, b"error: -: File too large [io-error]\n")


@posix_only("device files")
@pytest.mark.parametrize("given", [("-", "-"), ("/dev/stdin", "/dev/stdout")])
def test_a_non_blocking_socket_is_waited_for(given):
    text = "".join(record(f"f{number}", 1, [number]) for number in range(20_000)).encode()
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    command = [PROFDATA, "merge", given[0], "-o", given[1]]
    with ours, subprocess.Popen(command, stdin=theirs, stdout=theirs) as process:
        theirs.close()
        ours.sendall(text[:-1000])
        time.sleep(0.1)
        ours.sendall(text[-1000:])
        ours.shutdown(socket.SHUT_WR)
        ours.recv(1, socket.MSG_PEEK)
        time.sleep(0.1)
        with ours.makefile("rb") as received:
            assert received.read() == profdata("merge", "-", stdin=text).stdout
    assert process.returncode == 0


@posix_only("device files")
def test_a_file_is_replaced_under_any_path_that_leads_to_it(output, monkeypatch):
    monkeypatch.chdir(output.parent)
    write_file("/proc/self/cwd/out", b"longer")
    assert output.read_bytes() == b"longer"
    with output.open("rb") as held:
        write_file(f"/dev/fd/{held.fileno()}", b"new")
        assert held.read() == b"new"


def refusing(number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    return refuse


@posix_only("writing in place")
@pytest.mark.parametrize("content", [b"", b"n", b"new and longer"])
@pytest.mark.parametrize("obstacle", ["bind mount", "closed folder"])
def test_a_file_that_cannot_be_replaced_is_written_in_place(obstacle, content, output, monkeypatch):
    if obstacle == "bind mount":
        monkeypatch.setattr(os, "replace", refusing(errno.EBUSY))
    else:
        monkeypatch.setattr("profdata._io.output._create", refusing(errno.EACCES))
    inode = output.stat().st_ino
    write_file(str(output), content[:2], content[2:])
    assert (output.read_bytes(), output.stat().st_ino) == (content, inode)
    assert os.listdir(output.parent) == ["out"]


@posix_only("resource limits")
@pytest.mark.parametrize("old", [b"old", b"old" * 100_000], ids=len)
def test_writing_in_place_reserves_the_space_first(old, output):
    output.write_bytes(old)
    with output.open("rb") as held:
        done = subprocess.run(
            [PROFDATA, "merge", SOURCE, "-o", f"/dev/fd/{held.fileno()}"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            pass_fds=[held.fileno()],
            capture_output=True,
        )
    assert (done.returncode, output.read_bytes()) == (1, old)
    assert b"File too large" in done.stderr


def test_windows_waits_for_a_reader_and_then_says_so(output, monkeypatch):
    monkeypatch.setattr(names, "WINDOWS", True)
    pauses, replace = [], os.replace
    monkeypatch.setattr(os, "replace", refusing(errno.EACCES))
    monkeypatch.setattr(time, "sleep", pauses.append)
    with pytest.raises(ProfileError, match="while another program has it open"):
        write_file(str(output), b"new")
    assert (os.listdir(output.parent), output.read_bytes()) == (["out"], b"old")
    assert 1 < sum(pauses) < 5
    monkeypatch.setattr(time, "sleep", lambda _: monkeypatch.setattr(os, "replace", replace))
    write_file(str(output), b"new")
    assert output.read_bytes() == b"new"


def test_a_streamed_output_shows_only_when_it_is_whole(output):
    with pytest.raises(ZeroDivisionError), Output(str(output)) as stream:
        stream.write(b"half")
        raise ZeroDivisionError
    with Output(str(output)) as stream:
        stream.write(b"n", b"e")
        stream.write(memoryview(b"w"))
        assert output.read_bytes() == b"old"
    assert (os.listdir(output.parent), output.read_bytes()) == (["out"], b"new")


def test_pages_stay_inside_their_folder(output):
    folder = OutputFolder(str(output.with_name("html")))
    folder.write("src/a.html", b"page")
    assert (output.with_name("html") / "src/a.html").read_bytes() == b"page"
    for page in ("../out", str(output)):
        with pytest.raises(ProfileError, match="would lie outside"):
            folder.write(page, b"page")
    with pytest.raises(ProfileError, match="Not a directory"):
        OutputFolder(str(output))
    assert output.read_bytes() == b"old"


@posix_only("symbolic links")
def test_a_link_may_not_lead_a_page_out_of_its_folder(output):
    root = output.with_name("html")
    folder = OutputFolder(f"{root}/")
    folder.write("src/a.html", b"page")
    links = {"same": "src", "up": "..", "src/b.html": output, "src/c.html": "../../missing"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    folder.write("same/new/a.html", b"page")
    assert (root / "src/new/a.html").read_bytes() == b"page"
    for page in ("up/out", "up/new/a.html", "src/b.html", "src/c.html", "same/b.html"):
        with pytest.raises(ProfileError, match="would lie outside"):
            folder.write(page, b"page")
    assert (sorted(os.listdir(output.parent)), output.read_bytes()) == (["html", "out"], b"old")


@posix_only("signals")
def test_a_signal_that_the_caller_ignores_stays_ignored(output):
    words = (sys.executable, "-c", INTERRUPTED, int(signal.SIGHUP), "merge", SOURCE, "-o", output)
    run("nohup", *words)
    assert output.read_bytes() == profdata("merge", SOURCE).stdout


@pytest.mark.parametrize("failure", [MemoryError(), ImportError("failed to map"), OSError(24, "")])
def test_a_limit_of_the_system_is_one_message_that_names_the_remedy(failure, merge, monkeypatch):
    def fail(*_):
        raise failure

    monkeypatch.setattr("profdata._cli.merge.merge_inputs", fail)
    assert merge.error(SOURCE).endswith("try -j 1\n")
