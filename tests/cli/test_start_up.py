"""What the command imports at its start, and how."""

import sys

import pytest

from support import DATA, run

# Importing any of these would slow a small merge noticeably.
SLOW = {
    *("argparse", "dataclasses", "enum", "inspect", "json", "pathlib", "pickle", "re", "typing"),
    *("gzip", "lzma", "tarfile", "zipfile", "distributed", "fsspec", "tqdm", "yaml"),
    *("importlib", "collections", "functools", "operator", "threading", "types", "warnings"),
    "struct",
}

LISTS_IMPORTS = """
import sys
before = set(sys.modules)
from profdata._cli.main import main
assert main(sys.argv[1:]) == 0
print(*set(sys.modules) - before)
"""


@pytest.mark.parametrize(
    "profile", ["instr/raw/v10-clang22-ir.profraw", "instr/indexed/v07-llvm12-ir.profdata"]
)
@pytest.mark.parametrize("command", ["merge", "show"])
def test_a_plain_command_does_without_the_slow_imports(command, profile, tmp_path):
    done = run(sys.executable, "-c", LISTS_IMPORTS, command, DATA / profile, "-o", tmp_path / "out")
    loaded = set(done.stdout.decode().split())
    assert "profdata._instr.kernels.records" in loaded
    assert not loaded & SLOW


def test_a_merge_of_samples_loads_no_reader_of_another_family(tmp_path):
    words = ["merge", "--sample", DATA / "sample/llvm-10/nested.extbinary", "-o", tmp_path / "out"]
    loaded = set(run(sys.executable, "-c", LISTS_IMPORTS, *words).stdout.decode().split())
    assert "profdata._sample.kernels.read_binary" in loaded
    assert not loaded & {*SLOW, "profdata._instr.formats", "profdata._indexed"}
