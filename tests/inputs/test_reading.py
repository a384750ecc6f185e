"""How the inputs of a merge are held, read, and shared among threads."""

import subprocess
import sys

import pytest

from profdata._io.inputs import Input, PackedInputs
from profdata._io.streams import Reader
from support.instr import INSTR


@pytest.mark.parametrize("listed", [0, 1, 4999, 5000, 5001, 90_000])
def test_a_file_is_read_whole_whatever_size_it_was_listed_with(listed, tmp_path):
    content = bytes(range(250)) * 20
    path = tmp_path / "gr\udcf6ße"
    path.write_bytes(content)
    assert Reader().read(str(path), listed) == content


@pytest.mark.parametrize(
    ("name", "failure"), [("gone", FileNotFoundError), ("", IsADirectoryError)]
)
def test_a_file_that_cannot_be_read_says_why(name, failure, tmp_path):
    with pytest.raises(failure):
        Reader().read(str(tmp_path / name), 10)


def test_packed_inputs_come_back_as_they_were():
    given = [Input("größe", 2**64 - 1, 7), Input("\udcff\ud800"), Input("", loaded=b"bytes")]
    inputs = PackedInputs()
    inputs.extend(given)
    assert list(inputs) == given
    assert inputs[-1] == given[-1]


def test_an_input_takes_little_more_than_its_name():
    # Alone in a process, and after a collection: Python's free lists would count as well.
    script = (
        "import gc, tracemalloc; from profdata._io.inputs import Input, PackedInputs; "
        "tracemalloc.start(); inputs = PackedInputs(); "
        "inputs.extend(Input(f'{number:020}', 1, 1000 + number) for number in range(10_000)); "
        "gc.collect(); print(tracemalloc.get_traced_memory()[0] / len(inputs))"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 30


def test_a_plain_merge_does_without_the_slow_imports(tmp_path):
    script = (
        "import sys; before = set(sys.modules); from profdata._cli.main import main; "
        "assert main(sys.argv[1:]) == 0; print(*set(sys.modules) - before)"
    )
    words = ["merge", *[INSTR / "raw/v10-clang22-ir.profraw"] * 4, "-j=2", "-o", tmp_path / "out"]
    loaded = subprocess.check_output([sys.executable, "-c", script, *words], text=True).split()
    assert "profdata._instr.kernels.adding" in loaded
    assert not {"argparse", "enum", "re", "typing"} & set(loaded)
