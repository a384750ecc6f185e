"""Whom `info` names as a file's writer and as its readers."""

import subprocess
import sys

import pytest

import profdata
from support import DATA, llvm_profdata
from support.instr import INSTR

COMMAND = [sys.executable, "-m", "profdata"]
RAW = INSTR / "raw" / "v10-clang22-fe.profraw"


def test_a_merged_file_has_only_the_format_of_a_release(tmp_path):
    merged = tmp_path / "merged.profdata"
    subprocess.check_call([*COMMAND, "merge", RAW, "-o", merged])
    assert b"written by:" in subprocess.check_output([*COMMAND, "info", RAW])
    report = subprocess.check_output([*COMMAND, "info", merged])
    assert b"format of:" in report
    assert b"written by:" not in report


@pytest.mark.parametrize(
    "name",
    [
        "llvm-7/nested.compbinary",
        "llvm-10/ties.binary",
        "llvm-10/ties.compbinary",
        "llvm-22/probe-nested.split.extbinary",
    ],
)
def test_the_readers_of_a_sample_profile_are_those_that_read_it(name):
    path = DATA / "sample" / name
    first, last = map(float, profdata.info(path)[0].read_by)
    for release in (7, 8, 13, 14, 16, 17, 22):
        shown = llvm_profdata(release, "show", "--sample", path, status=None)
        assert (shown.returncode == 0) == (first <= release <= last)
