"""How the inputs of a merge are held, read, and shared among threads."""

import subprocess
import sys

import pytest

from profdata._io.inputs import Input, PackedInputs
from profdata._io.streams import Reader

FOLDER_FAILURE = PermissionError if sys.platform == "win32" else IsADirectoryError


@pytest.fixture(params=[0, 4999, 5000, 100_000])
def reader(request, tmp_path):
    """One whose buffer is left over from an earlier file of this size."""
    (tmp_path / "earlier").write_bytes(b"x" * request.param)
    reader = Reader()
    reader.read(str(tmp_path / "earlier"), request.param)
    return reader


@pytest.mark.parametrize("listed", [0, 1, 4999, 5000, 5001, 90_000])
def test_a_file_is_read_whole_whatever_size_it_was_listed_with(listed, reader, tmp_path):
    content = bytes(range(250)) * 20
    path = tmp_path / ("gr\udcf6ße" if sys.platform == "linux" else "größe")
    path.write_bytes(content)
    assert reader.read(str(path), listed) == content


@pytest.mark.parametrize(("name", "failure"), [("gone", FileNotFoundError), ("", FOLDER_FAILURE)])
@pytest.mark.parametrize("listed", [0, 10])
def test_a_file_that_cannot_be_read_says_why(name, failure, listed, reader, tmp_path):
    with pytest.raises(failure):
        reader.read(str(tmp_path / name), listed)


def test_packed_inputs_come_back_as_they_were():
    given = [Input("größe", 2**64 - 1, 7), Input("\udcff\ud800"), Input("", loaded=b"bytes")]
    inputs = PackedInputs()
    inputs.add_operand(given, None)
    assert list(inputs) == given
    assert inputs[-1] == given[-1]


def test_an_input_takes_little_more_than_its_name():
    # Alone in a process, and after a collection: Python's free lists would count as well.
    script = (
        "import gc, tracemalloc; from profdata._io.inputs import Input, PackedInputs; "
        "tracemalloc.start(); inputs = PackedInputs(); "
        "inputs.add_operand((Input(f'{n:020}', 1, 1000 + n) for n in range(10_000)), None); "
        "gc.collect(); print(tracemalloc.get_traced_memory()[0] / len(inputs))"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 30
