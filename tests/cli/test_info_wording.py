"""`info` names a writer only for a raw file, which only a release can have written."""

import subprocess
import sys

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
