"""The command maps some large files, and must get from them what the library reads."""

import sys

import pytest

import profdata as library
from profdata._base import thresholds
from support import profdata, run
from support.instr import record

SHRINKS = """
import os, sys
from profdata._indexed import reader
from profdata.__main__ import run
def decode(*arguments, usual=reader.decode_indexed):
    os.truncate(sys.argv[2], 10_000)
    return usual(*arguments)
reader.decode_indexed = decode
run()
"""


@pytest.fixture
def large(tmp_path):
    text, path = tmp_path / "large.proftext", tmp_path / "large.profdata"
    text.write_text("".join(record(f"{'long' * 50}{n}", n, [n, 1]) for n in range(10_000)))
    library.write(library.read(text), path)
    assert path.stat().st_size >= thresholds.MAPPED_FILE_BYTES
    return path


def test_a_large_file_can_be_merged_into_itself(large, tmp_path):
    expected = tmp_path / "expected"
    library.write(library.merge([large, large]), expected)
    profdata("merge", large, large, "-o", large)
    assert large.read_bytes() == expected.read_bytes()


def test_a_large_sample_profile_can_be_merged_into_itself(tmp_path):
    text, path, expected = tmp_path / "text", tmp_path / "large.afdo", tmp_path / "expected"
    text.write_text("".join(f"{'long' * 60}{n}:{n}:1\n 1: {n}\n" for n in range(10_000)))
    library.write(library.read(text), path)
    assert path.stat().st_size >= thresholds.MAPPED_FILE_BYTES
    library.write(library.merge([path, path]), expected)
    profdata("merge", path, path, "-o", path)
    assert path.read_bytes() == expected.read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux maps files")
@pytest.mark.parametrize("command", ["merge", "show"])
def test_a_file_that_shrinks_meanwhile_is_an_error_that_names_it(command, large, tmp_path):
    done = run(sys.executable, "-c", SHRINKS, command, large, "-o", tmp_path / "out", status=1)
    assert done.stderr.decode() == f"error: {large}: the file shrank while it was read [io-error]\n"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["large.profdata", "large.proftext"]
