import codecs
import struct

import pytest

from profdata._instr.formats.layouts import RAW_VERSIONS
from profdata._instr.model.versions import INDEXED_WRITERS
from support.instr import INSTR, MANIFEST, counters_of, parse_file, read_stored, record

RAW = (INSTR / "raw/v10-clang22-ir.profraw").read_bytes()
RAW_4 = (INSTR / "raw/v04-clang9-ir.profraw").read_bytes()
INDEXED = (INSTR / "indexed/v13-llvm22-fe.profdata").read_bytes()


@pytest.mark.parametrize("name", [row["file"] for row in MANIFEST])
def test_reads_what_the_matching_release_reads(name, merge):
    expected = parse_file(INSTR / f"{name}.expected.proftext")
    found = merge.records(INSTR / name)
    if ":single_byte_coverage" not in expected:  # Releases before 18 never print it.
        found.pop(":single_byte_coverage", None)
    assert found == expected


@pytest.mark.parametrize("expected", sorted(INSTR.glob("*/*.expected-vtables.proftext")), ids=str)
def test_vtable_names_are_kept_on_request(expected, merge):
    source = str(expected).removesuffix(".expected-vtables.proftext")
    assert merge.records("--keep-vtable-symbols", source) == parse_file(expected)


def test_every_version_has_a_fixture():
    versions = {(row["format"], row["version"]) for row in MANIFEST}
    assert {("raw", str(number)) for number in RAW_VERSIONS} <= versions
    assert {("indexed", str(number)) for number in INDEXED_WRITERS} <= versions


def test_profiles_of_different_versions_may_share_a_file(merge):
    parts = [INSTR / "raw/v04-clang9-fe.profraw", INSTR / "raw/v11-clang23-fe.profraw"]
    joined = merge.folder / "joined"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert merge.records(joined) == merge.records(*parts)


def test_version_7_with_relative_pointers_is_read(merge):
    source = INSTR / "raw/v08-clang14-fe.profraw"
    trunk = merge.folder / "trunk"
    trunk.write_bytes(with_word(source.read_bytes(), 8, 7))
    assert merge.records(trunk) == merge.records(source)


def with_word(content, offset, value):
    return content[:offset] + struct.pack("<Q", value) + content[offset + 8 :]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_word(RAW, 8, 12), "raw version 12 is unknown"),
        (with_word(INDEXED, 8, 15), "indexed version 15 is unknown"),
        (with_word(RAW, 8, 10 | 1 << 54), "flag bit 54"),
        (with_word(INDEXED, 8, 13 | 1 << 62), "MemProf"),
        (with_word(RAW, 8, 10 | 1 << 62), "flag bit 62"),
        (with_word(RAW_4, 56, 3), "value kind 3 is unknown"),
        (RAW + b"trailer", "7 bytes follow the profile"),
        (RAW[:-3], "cut short in its value data"),
        (INDEXED[:-1], "cut short"),
        (INDEXED.replace(b"main", b"nain"), "does not have the hash"),
        (with_word(INDEXED, INDEXED.index(b"main") - 16, 3), "does not have the hash"),
        (b":mystery\nf\n1\n1\n1\n", "':mystery' is unknown (line 1)"),
        (b"f\n1\n2\n5\n", "ends within the record of 'f'"),
        (b"f\n1\n1\n-5\n", "expected a whole number, in the record of 'f' (line 4)"),
        (b"f\n1\n1\n18446744073709551616\n", "too large"),
        ("f\n1\n1\n1\n".encode("utf-16"), "UTF-16"),
        (b"# note\rf\r1\r1\r1\r", "CR alone"),
        (bytes(4096), "starts with zeros"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_by_name(content, words, merge):
    path = merge.folder / "bad"
    path.write_bytes(content)
    message = merge.error(path)
    assert f"{path}: " in message
    assert words in message


def test_a_record_cannot_borrow_a_name_from_an_earlier_file(merge):
    whole = INSTR / "raw/v10-clang22-plain-names.profraw"
    damaged = merge.folder / "damaged"
    damaged.write_bytes(whole.read_bytes().replace(b"main", b"nain"))
    assert "is not among the file's names" in merge.error("-j=1", whole, damaged)


def test_a_further_run_is_checked_as_closely_as_the_first(merge):
    whole = INSTR / "raw/v10-clang22-fe.profraw"
    content = whole.read_bytes()
    first_hash = 128 + struct.unpack_from("<Q", content, 16)[0] + 8
    changed = merge.folder / "changed"
    changed.write_bytes(with_word(content, first_hash, 12345))
    assert 12345 in {hashed for _, hashed in merge.records("-j=1", whole, whole, changed)}


def test_continuous_mode_without_value_data_gives_the_counters(merge):
    whole = INSTR / "raw/v10-clang22-ir.profraw"
    ids, records, _, counters, _, _, _, names = struct.unpack_from("<8Q", RAW, 16)
    continuous = merge.folder / "continuous"
    continuous.write_bytes(RAW[: 128 + ids + 64 * records + 8 * counters + names + -names % 8])
    found = merge.records(continuous)
    assert "never written" in merge.messages
    assert counters_of(found) == counters_of(merge.records(whole))


CLEAN = ":ir\n" + record("größe", 7, [3, 4], [1], {0: [[("größe", 2)]], 1: [[(8, 1)]]})


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        codecs.BOM_UTF8.decode() + CLEAN,
        CLEAN.replace("\n", " \t\n"),
        CLEAN.replace("\n", "\n \n\n  "),
        CLEAN.rstrip("\n"),
        CLEAN.replace(":ir", ":IR"),
    ],
)
def test_text_as_people_save_it(saved, merge):
    sites = {0: [{"größe": 2}], 1: [{"8": 1}]}
    assert merge.records(merge.file("a", saved)) == {
        ":ir": True,
        ("größe", 7): ([3, 4], [1], sites),
    }


def test_hashes_in_any_base_and_kinds_in_any_order(merge):
    sites = {1: [[(8, 1)]], 0: [[("a", 2)]]}
    text = record("a", "0x10", [1], sites=sites) + record("$s4main", "010", [2])
    indexed = merge.folder / "indexed"
    indexed.write_bytes(merge(merge.file("a", text)))
    assert merge.records(indexed) == {
        ("a", 16): ([1], [], {0: [{"a": 2}], 1: [{"8": 1}]}),
        ("$s4main", 8): ([2], [], {}),
    }


def test_lookup_reads_only_the_wanted_names():
    path = str(INSTR / "indexed/v13-llvm22-many.profdata")
    whole = read_stored(path, pytest.fail).records
    name = whole.names[whole.name[17]]
    found = read_stored(path, pytest.fail, wanted=[name, b"absent"]).records
    assert [found.names[number] for number in found.name] == [name]
    assert len(found.names) < len(whole) / 4
