"""What the runtimes and linkers of each system leave in a raw file."""

import struct

import pytest

from support import run, tool
from support.instr import INSTR, MANIFEST, counters_of
from support.raw import ENTRIES_ONLY, IR, SINGLE_BYTE, TEMPORAL, raw_profile, words

PLATFORMS = [row["file"] for row in MANIFEST if row["file"].startswith("platforms/")]
WINDOWS = {"distance_bits": 32, "delta": -0xBF}


def saved(merge, content, name="run.profraw"):
    path = merge.folder / name
    path.write_bytes(content)
    return path


def between_markers(counters):
    """The section on Windows: alignment after the first marker, and the second marker."""
    return bytes(7) + counters + bytes(1)


@pytest.mark.parametrize("name", PLATFORMS)
def test_real_files_add_up_without_a_warning(name, merge):
    once = counters_of(merge.records(INSTR / name))
    indexed = saved(merge, merge("-j=1", *[INSTR / name] * 3))
    assert not merge.messages
    thrice = counters_of(merge.records(indexed))
    assert thrice == {name: [3 * count for count in counts] for name, counts in once.items()}


def test_one_program_merges_across_systems(merge):
    systems = ("windows", "macos", "aarch64")
    files = [INSTR / f"platforms/v10-clang22-{system}-fe.profraw" for system in systems]
    assert merge.records(*files) == merge.records(*[files[-1]] * 3)


@pytest.mark.parametrize("version", [8, 10])
@pytest.mark.parametrize("delta", [-0xBF, 0x3F99])
@pytest.mark.parametrize(("lost", "said"), [(0, ""), (1 << 8, "left out 1 non-zero counter ")])
def test_a_gap_on_windows_is_judged_by_whole_counters(merge, version, delta, lost, said):
    """Read as aligned words, the counts on both sides of the gap would reach into it."""
    records = [(b"a", 1, 7, 1), (b"b", 2, 23, 2), (b"c", 3, 39, 1)]
    counters = between_markers(words(1 << 55 | 1, lost, 255, 7, 1 << 55))
    content = raw_profile(records, counters, version=version, delta=delta, distance_bits=32)
    found = counters_of(merge.records(saved(merge, content)))
    assert found == {"a": [1 << 55 | 1], "b": [255, 7], "c": [1 << 55]}
    assert said in merge.messages
    assert merge.messages.count("warning") == bool(lost)


@pytest.mark.parametrize("delta", [-0xBF, 0x3F99])
@pytest.mark.parametrize("version", [8, 10])
def test_two_compilers_in_one_executable_on_windows(merge, version, delta):
    records = [(b"a", 1, 7, 1, 8), (b"b", 2, 15, 2, 8), (b"c", 3, 31, 1, 10), (b"d", 4, 39, 1, 10)]
    counters = between_markers(words(1, 2, 3, 4, 5))
    content = raw_profile(records, counters, version=version, delta=delta, distance_bits=32)
    found = counters_of(merge.records(saved(merge, content)))
    assert found == {"a": [1], "b": [2, 3], "c": [4], "d": [5]}
    assert "2 of 4 records are not of raw version" in merge.messages


def test_an_excessive_count_on_windows_names_its_function(merge):
    records = [(b"a", 1, 7, 1), (b"b", 2, 15, 1)]
    content = raw_profile(records, between_markers(words(255, 1 << 57)), **WINDOWS)
    assert f"{1 << 57} in b" in merge.error(saved(merge, content))


def test_counters_that_are_not_aligned_alike_are_refused(merge):
    content = raw_profile([(b"a", 1, 7, 1), (b"b", 2, 16, 1)], bytes(32), **WINDOWS)
    assert "record 1 (b) has its counters at offset 16" in merge.error(saved(merge, content))


def test_a_cut_file_from_windows_is_not_blamed_on_a_second_compiler(merge):
    content = (INSTR / "platforms/v08-clang14-windows-fe.profraw").read_bytes()
    assert "[truncated]" in merge.error(saved(merge, content[:-40]))


def test_a_windows_library_without_counters_needs_no_binary(merge):
    program = raw_profile([(b"a", 1, 7, 1)], between_markers(words(5)), **WINDOWS)
    library = raw_profile([], between_markers(b""), **WINDOWS)
    assert counters_of(merge.records(saved(merge, program + library))) == {"a": [5]}
    assert not merge.messages


def test_a_correlated_profile_of_one_counter_still_needs_its_binary(merge):
    idle, ran = (saved(merge, raw_profile([], words(count)), str(count)) for count in (0, 1))
    assert f"{ran}: the profile holds only counters" in merge.error("-j=1", idle, idle, ran)


@pytest.mark.parametrize("version", [8, 10])
def test_small_addresses_of_webassembly_are_not_taken_for_another_compilers(merge, version):
    records = [(b"a", 1, 0, 1), (b"b", 2, 16, 1), (b"c", 3, 24, 1)]
    layout = {"pointer": "I", "delta": 0x500, "names_address": 0x600, "version": version}
    content = raw_profile(records, words(1, 0, 2, 3), **layout)
    assert counters_of(merge.records(saved(merge, content))) == {"a": [1], "b": [2], "c": [3]}
    assert not merge.messages


@pytest.mark.parametrize("pointer", ["I", "Q"])
def test_padding_between_objects_on_aix_is_not_coverage(merge, pointer):
    layout = {
        "pointer": pointer,
        "order": ">",
        "names_address": 0x9000,
        "binary_id": bytes(range(1, 92)),
    }
    records = [(b"a", 1, 0, 1), (b"b", 2, 4, 2)]
    content = raw_profile(records, b"\xff\0\0\0\0\xff", flags=IR | SINGLE_BYTE, **layout)
    assert counters_of(merge.records(saved(merge, content))) == {"a": [0], "b": [1, 0]}
    assert not merge.messages


@pytest.mark.parametrize("zeros", [1, 8, 16384])
@pytest.mark.parametrize("modules", [1, 2])
def test_zeros_in_place_of_value_data_give_the_counters(merge, zeros, modules):
    """A saved buffer ends so, as do continuous mode's pages on macOS and Fuchsia."""
    whole = INSTR / "raw/v10-clang22-ir.profraw"
    content = whole.read_bytes()
    ids, records, _, counters, _, _, _, names = struct.unpack_from("<8Q", content, 16)
    end = 128 + ids + 64 * records + 8 * counters + names + -names % 8
    found = merge.records(saved(merge, (content[:end] + bytes(zeros)) * modules))
    assert "[values-missing]" in merge.messages
    assert counters_of(found) == counters_of(merge.records(*[whole] * modules))
    overwritten = content[:end] + bytes(8) + content[end + 8 :]
    assert "[malformed]" in merge.error(saved(merge, overwritten))


@pytest.mark.parametrize(
    ("name", "offset"),
    [("v05-clang12-ir", 72), ("v09-clang18-mcdc", 104), ("v10-clang22-vtable", 120)],
)
@pytest.mark.parametrize("last_kind", [0, 1, 2, 7])
def test_the_version_decides_the_layout_of_a_record(merge, name, offset, last_kind):
    whole = INSTR / f"raw/{name}.profraw"
    content = whole.read_bytes()
    changed = saved(merge, content[:offset] + words(last_kind) + content[offset + 8 :])
    assert merge(changed) == merge(whole)
    assert not merge.messages


def test_entry_coverage_has_no_timestamps_whatever_the_flag_says(merge):
    flags = IR | SINGLE_BYTE | ENTRIES_ONLY | TEMPORAL
    content = raw_profile([(b"a", 1, 0, 1), (b"b", 2, 1, 1)], b"\0\xff", flags=flags)
    assert counters_of(merge.records(saved(merge, content))) == {"a": [1], "b": [0]}


def test_records_that_the_linker_dropped_are_not_blamed_on_correlation(merge, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    script = "SECTIONS { /DISCARD/ : { *(__llvm_prf_data) } } INSERT AFTER .data;"
    (tmp_path / "drop.ld").write_text(script)
    clang = tool("clang", "22", "clang")
    run(clang, "-fprofile-instr-generate", "main.c", "-Wl,-T,drop.ld", "-o", "main", cwd=tmp_path)
    run(tmp_path / "main", env={"LLVM_PROFILE_FILE": tmp_path / "run.profraw"})
    message = merge.error(tmp_path / "run.profraw")
    assert "the linker dropped all of its records [records-dropped]" in message
    assert "--binary-file" not in message


def test_dropped_records_lose_nothing_if_nothing_ran(merge):
    library = raw_profile([], words(0, 0, 0), names=[b"unused"])
    content = raw_profile([(b"a", 1, 0, 1)], words(5)) + library
    assert counters_of(merge.records(saved(merge, content))) == {"a": [5]}
    assert not merge.messages
