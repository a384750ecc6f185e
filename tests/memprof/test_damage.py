"""A damaged file gives an error that names it, and never a crash or a part of its content."""

import random

import pytest

import profdata
from support.memprof import CLANG_22, MEMPROF, one_context, unpacked_binary

FILES = [
    "clang-14/short.memprofdata",
    "clang-19/long.v1.memprofdata",
    "clang-22/long.v2.memprofdata",
    "clang-22/long.memprofdata",
    "clang-22/by-hand.memprofdata",
    "clang-22/long.memprofraw",
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    binary = unpacked_binary(tmp_path_factory.mktemp("binary"), "clang-22")

    def read_content(content):
        binaries = [binary] if content.startswith(b"\x81") else []
        return profdata.read(content, profiled_binaries=binaries, on_warning=lambda _: None)

    return read_content


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(read, name):
    content = (MEMPROF / name).read_bytes()
    for size in {*range(1, len(content), 29), len(content) - 1}:
        with pytest.raises(profdata.ProfileError) as refusal:
            read(content[:size])
        assert refusal.value.diagnostic.code in ("truncated", "malformed")


@pytest.mark.parametrize("name", [*FILES, "clang-22/by-hand.yaml"])
def test_changed_bytes_give_a_profile_or_an_error(read, name, tmp_path):
    content, rng, refused = (MEMPROF / name).read_bytes(), random.Random(name), 0
    for _ in range(150):
        damaged = bytearray(content)
        damaged[rng.randrange(8, len(content))] = rng.choice((0, 1, 0x3A, 0x80, 0xFF))
        try:
            profile = read(bytes(damaged))
            profdata.write(profile, tmp_path / "out", allow_loss=True, on_warning=lambda _: None)
        except profdata.ProfileError:
            refused += 1
    assert refused


def test_a_smaller_count_of_blocks_does_not_drop_the_rest(read):
    content = bytearray((CLANG_22 / "long.memprofraw").read_bytes())
    content[int.from_bytes(content[32:40], "little")] -= 1
    with pytest.raises(profdata.ProfileError, match="more blocks than stated"):
        read(bytes(content))


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (one_context(AllocCount=2**32), "does not fit in 32 bits", 5),
        (one_context(AllocCount=-1), "expected a whole number, not '-1'", 5),
        (one_context(Size=1), "unknown key 'Size'", 5),
        (one_context("123"), "use a hexadecimal GUID or a function", 3),
        (one_context().replace("Column: 2, ", ""), "missing required key 'Column'", 5),
        (one_context() + "    AllocSites: []\n", "the key 'AllocSites' is repeated", 6),
        (one_context().replace("]", "}"), "the YAML is not valid", 5),
        ("---\nHeapProfileRecords: &a [*a]\n", "not an alias", 2),
        ("---\nHeapProfileRecords: " + "[" * 100_000, "malformed", 2),
    ],
    ids=range(9),
)
def test_bad_yaml_names_the_file_the_line_and_the_cause(command, text, cause, line):
    path = command.file(text)
    command("merge", path, status=1)
    assert f"{path}: malformed" in command.messages
    assert cause in command.messages and f"(line {line})" in command.messages
