"""What only Windows can show. `scripts/test-wheel windows tests/cli/test_windows.py` runs it."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from profdata._io.output_folder import OutputFolder
from support import PROFDATA, profdata, run
from support.instr import counters_of, parse, record

STATUS_CONTROL_C_EXIT = 0xC000013A
INTERRUPTED = """
import signal, sys
from profdata.__main__ import run
sys.addaudithook(lambda event, _: event == "os.rename" and signal.raise_signal(signal.SIGINT))
run()
"""
CONSOLE_MODE = """
import ctypes, msvcrt, os, sys
from profdata._cli import process
console = os.open("CONOUT$", os.O_RDWR)
os.dup2(console, 1)
handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(1)), ctypes.c_ulong()
ctypes.windll.kernel32.SetConsoleMode(handle, 3)
def escapes():
    assert ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode))
    return mode.value & 4
before = escapes()
process.prepare()
with open(sys.argv[1], "w") as file:
    print(before, escapes(), end="", file=file)
"""
PROGRESS = """
import ctypes, msvcrt, os, subprocess, sys, time
console = os.open("CONOUT$", os.O_RDWR)
def first_line():
    line, count = ctypes.create_unicode_buffer(80), ctypes.c_ulong()
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(console))
    ctypes.windll.kernel32.ReadConsoleOutputCharacterW(handle, line, 79, 0, ctypes.byref(count))
    return line.value.strip()
with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stderr=console) as merge:
    while "1/2 files" not in (bar := first_line()) and merge.poll() is None:
        time.sleep(0.1)
    merge.communicate(b"f\\n1\\n1\\n1\\n")
sys.stdout.buffer.write(f"{bar}\\n{first_line()}".encode())
"""


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "runs 値" / "données.proftext"
    path.parent.mkdir()
    path.write_bytes(record("größe値", 1, [10]).encode())
    return path


def count(*arguments, **options):
    text = profdata("merge", "--text", *arguments, **options).stdout
    assert b"\r" not in text
    return counters_of(parse(text.decode()))["größe値"]


def test_every_spelling_of_a_path(source):
    spellings = [source, source.as_posix(), source.as_uri(), rf"\\?\{source}", source.parent]
    assert count(*spellings) == [50]
    assert count(f"--weighted-input=3,{source}") == [30]


def test_wildcards_that_the_shell_left(source):
    source.with_name("more.proftext").write_bytes(source.read_bytes())
    assert count(source.with_name("*.proftext")) == [20]
    assert b"Total functions: 1" in profdata("show", source.with_name("mor?.*")).stdout
    assert b"100.000%" in profdata("overlap", source.with_name("*.proftext")).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_backslashes_in_response_files_and_the_variable(encoding, source, tmp_path):
    (tmp_path / "words").write_text(f'"{source}"\n', encoding=encoding)
    variable = {"PROFDATA_MERGE_OPTIONS": f'"--weighted-input=2,{source}"'}
    assert count(f"@{tmp_path / 'words'}", env=variable) == [30]


def test_standard_streams_are_binary(source, tmp_path):
    profdata("merge", source, "-o", tmp_path / "out")
    indexed = profdata("merge", source).stdout
    assert indexed == (tmp_path / "out").read_bytes()
    assert count("-", stdin=indexed) == [10]


def test_names_print_under_any_code_page(source):
    narrow = {"PYTHONIOENCODING": "cp437"}
    assert "größe値".encode() in profdata("show", "--all-functions", source, env=narrow).stdout
    assert "値".encode() in profdata("show", f"{source}x", env=narrow, status=1).stderr


def test_nul_as_output_and_as_standard_error(source):
    profdata("merge", source, "-o", "NUL", cwd=source.parent)
    assert os.listdir(source.parent) == [source.name]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    assert subprocess.run([PROFDATA, "merge", "--use-md5", source], **quiet).returncode == 0


def test_an_output_that_a_reader_holds_open(source, tmp_path):
    output = tmp_path / "out"
    output.write_bytes(b"old")
    with output.open("rb") as held:
        failed = profdata("merge", source, "-o", output, status=1)
        assert b"another program has it open" in failed.stderr
        assert held.read() == b"old"
        threading.Timer(1, held.close).start()
        profdata("merge", source, "-o", output)
    assert count(output) == [10]


def test_ctrl_c_leaves_the_old_output(source, tmp_path):
    output = tmp_path / "out"
    output.write_bytes(b"old")
    command = (sys.executable, "-c", INTERRUPTED, "merge", source, "-o", output)
    assert run(*command, status=STATUS_CONTROL_C_EXIT).stderr == b""
    assert (output.read_bytes(), len(os.listdir(tmp_path))) == (b"old", 2)


def test_a_console_is_asked_to_understand_colours(tmp_path):
    command = [sys.executable, "-c", CONSOLE_MODE, tmp_path / "mode"]
    subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, check=True)
    assert (tmp_path / "mode").read_text() == "0 4"


def test_a_console_shows_the_progress_bar_and_is_cleared_of_it(source, tmp_path):
    merge = [PROFDATA, "merge", "-j=1", source, "-", "-o", tmp_path / "out"]
    shown = subprocess.check_output(
        [sys.executable, "-c", PROGRESS, *merge],
        creationflags=subprocess.CREATE_NO_WINDOW,
        timeout=120,
    )
    bar, afterwards = shown.decode().split("\n")
    assert (bar[:6], afterwards) == ("100%|█", "")


def test_threads_write_pages_into_one_new_folder_at_once(tmp_path):
    folder = OutputFolder(str(tmp_path))
    pages = [f"{group}/inner/{page}.html" for group in range(100) for page in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(folder.write, pages, map(str.encode, pages)))
    assert [(tmp_path / page).read_text() for page in pages] == pages
