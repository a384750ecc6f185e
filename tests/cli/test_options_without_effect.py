"""`overlap` and `order` accept the options that llvm-profdata accepts and does not use."""

import subprocess
import sys

import pytest

from support.instr import INSTR

TRACED = INSTR / "raw" / "v10-clang22-temporal.profraw"


@pytest.mark.parametrize("words", [["overlap", TRACED, TRACED], ["order", TRACED]])
def test_the_report_is_the_same(words):
    command = [sys.executable, "-m", "profdata", *words]
    plain = subprocess.check_output(command)
    assert plain
    assert subprocess.check_output([*command, "--enable-name-compression=false"]) == plain
