"""Cut and flipped files of every version. `make fuzz` goes further."""

import sys
from random import Random

import pytest

from profdata._base.diagnostics import ProfileError
from profdata._instr.formats.sections import enter_chunks
from profdata._instr.kernels.name_chunks import ChunkIndex
from profdata._native.cursor import Cursor
from support.damage import merge_and_write
from support.instr import INSTR, MANIFEST, read_stored

if sys.platform != "win32":
    import resource

SMALLEST = {
    (row["format"], row["version"]): row["file"]
    for row in sorted(MANIFEST, key=lambda row: -(INSTR / row["file"]).stat().st_size)
    if not any(word in row["file"] for word in ("empty", "shared"))
}
WITH_EVERY_SECTION = [
    "raw/v10-clang22-vtable.profraw",
    "raw/v10-clang22-temporal.profraw",
    "raw/v10-clang22-plain-names.profraw",
    "raw/v11-clang23-mcdc.profraw",
    "synthesized/v11-64le-uniform.profraw",
    "synthesized/v14-uniform.profdata",
    "indexed/v13-llvm22-vtable.profdata",
    "indexed/v13-llvm22-temporal.profdata",
    "text/temporal.proftext",
    "text/mcdc.proftext",
]
FILES = sorted({*SMALLEST.values(), *WITH_EVERY_SECTION})


@pytest.fixture(autouse=True)
def memory_cap():
    if sys.platform != "linux":
        yield
        return
    with open("/proc/self/statm") as status:
        in_use = int(status.read().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + (256 << 20), before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


@pytest.mark.parametrize("name", FILES)
def test_no_cut_of_a_binary_file_changes_a_count(name):
    content = (INSTR / name).read_bytes()
    whole = read_stored(name, pytest.fail, content=content).records
    refused = 0
    for size in range(1, len(content)):
        try:
            cut = read_stored(name, lambda _: None, content=content[:size])
        except ProfileError as problem:
            assert problem.diagnostic.file == name
            refused += 1
        else:
            # Text has no length, so a cut between records or within a number cannot be seen.
            assert cut.origin.encoding == "text" or cut.records.counters == whole.counters
    assert refused


@pytest.mark.parametrize("name", FILES)
def test_flipped_bits_give_a_result_or_an_error(name):
    content = (INSTR / name).read_bytes()
    random = Random(name)
    codes = set()
    for _ in range(100):
        flipped = bytearray(content)
        for _ in range(random.randint(1, 3)):
            flipped[random.randrange(len(flipped))] ^= 1 << random.randrange(8)
        codes |= merge_and_write(content, content, bytes(flipped))
    assert "inputs-left-out" in codes


def test_names_beyond_the_limit_are_refused_before_they_are_inflated():
    gibibyte = b"\x80\x80\x80\x80\x04" + b"\x01x"
    assert len(enter_chunks(Cursor(gibibyte * 4), ChunkIndex())[0]) == 4
    with pytest.raises(ProfileError, match="the limit is 4,294,967,296"):
        enter_chunks(Cursor(gibibyte * 5), ChunkIndex())
