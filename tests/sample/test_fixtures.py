"""Files from real releases: we read what they say, and write the same bytes."""

import pytest

from profdata._native.md5 import name_hash
from profdata._sample.formats.decode import SampleDecoder
from profdata._sample.formats.extent import content_end, name_table_span
from profdata._sample.formats.layouts import GCC_VERSIONS, VERSIONS
from profdata._sample.model.profile import summarise
from support.sample import (
    SAMPLES,
    ignore,
    no_warning,
    prefix,
    read,
    records,
    source,
    text,
    trees,
    uleb,
    write,
)

FIXTURES = sorted(
    path.relative_to(SAMPLES).as_posix().removesuffix(".expected.proftext")
    for folder in ("llvm-*", "synthesized")
    for path in SAMPLES.glob(f"{folder}/*.expected.proftext")
)
OPTIONS = {
    "md5": {"use_md5": True},
    "zlib": {"compress": True},
    "symbols": {"symbols": (SAMPLES / "sources/symbols.txt").read_bytes().split()},
    "partial": {"partial": True},
    "split": {"split_layout": True},
    "isfs": {"flow_sensitive": True},
    "vtab": {},
}
# These releases order names or call targets by a hash table, or we do not write their layout.
UNREACHABLE = ("llvm-3.", "llvm-7/", "synthesized/", "llvm-16/pipeline.decimal")
VERSION_100 = prefix(0xFF, 100) + b"f\0" + uleb(30, 2, 1, 4, 1, 30, 1) + b"g\0" + uleb(9)


@pytest.mark.parametrize("name", FIXTURES)
def test_reads_what_its_release_reads(name):
    expected = (SAMPLES / f"{name}.expected.proftext").read_bytes()
    assert records(text(read(name, ignore))) == records(expected)


@pytest.mark.parametrize("name", [name for name in FIXTURES if not name.startswith(UNREACHABLE)])
def test_writes_the_bytes_of_the_release(name):
    folder, file = name.split("/")
    stem, *tags, encoding = file.split(".")
    options = {key: value for tag in tags for key, value in OPTIONS[tag].items()}
    encoding = encoding.replace("proftext", "text")
    ours = write(source(stem), encoding, llvm=folder.removeprefix("llvm-"), **options)
    theirs = (SAMPLES / name).read_bytes()
    table = SampleDecoder().section_table(memoryview(theirs))
    if table and table.sections[-1].kind == 5 and table.sections[-1].size:
        # LLVM lists the metadata, which comes last, in the order of a hash table.
        assert read(ours).same_content(read(theirs))
        assert len(ours) == len(theirs)
        ours, theirs = (content[: table.sections[-1].offset] for content in (ours, theirs))
    assert ours == theirs


@pytest.mark.parametrize("name", ["nested", "calls"])
def test_writes_gcc_version_2(name):
    assert write(source(name), "gcc") == (SAMPLES / f"synthesized/{name}.v2.gcov").read_bytes()


def test_gcc_encoding_for_llvm_is_the_version_that_llvm_reads():
    expected = (SAMPLES / "synthesized/nested.v407.gcov").read_bytes()
    assert write(source("nested"), "gcc", llvm=22) == expected


def gcc_version_1():
    content = (SAMPLES / "synthesized/nested.v407.gcov").read_bytes()
    return content.replace(b"*704", b"\1\0\0\0", 1)


def test_gcc_version_1_has_padded_strings():
    assert read(gcc_version_1()).same_content(read("synthesized/nested.v407.gcov"))


def test_version_100_spells_names_in_place():
    assert text(read(VERSION_100)) == b"f:30:2\n 4.1: 30 g:9\n"


def test_every_version_is_tested():
    models = [read(each, ignore) for each in (*FIXTURES, VERSION_100, gcc_version_1())]
    known = {*VERSIONS, *(row.number for row in GCC_VERSIONS.values())}
    assert {model.origin.version for model in models} - {None} == known


@pytest.mark.parametrize(
    ("name", "written_by", "read_by"),
    [
        ("llvm-3.8/nested.binary", "3.8", "3.8"),
        ("llvm-7/nested.compbinary", "7", "7"),
        ("llvm-16/nested.compbinary", "8 to 16", "8 to 16"),
        ("llvm-10/nested.extbinary", "10 to 11", "10 to 23"),
        ("llvm-12/probe.extbinary", "12 to 13", "12 to 13"),
        ("llvm-13/cs-probe.extbinary", "13", "13"),
        ("llvm-22/calls.extbinary", "14 to 23", "14 to 23"),
        ("llvm-22/vtables.vtab.extbinary", "22 to 23", "22 to 23"),
        ("synthesized/pipeline.v104.extbinary", "23", "23"),
    ],
)
def test_origin(name, written_by, read_by):
    origin = read(name).origin
    assert (str(origin.written_by), str(origin.read_by)) == (written_by, read_by)


@pytest.mark.parametrize(
    ("name", "release"),
    [
        ("llvm-6/promoted.binary", 6),
        ("llvm-8/nested.compbinary", 8),
        ("llvm-22/huge.extbinary", 22),
    ],
)
def test_summary_follows_the_release(name, release):
    model = read(name)
    assert summarise(model, release) == model.stored_summary


@pytest.mark.parametrize(
    "name", ["llvm-16/nested.compbinary", "llvm-10/nested.extbinary", "synthesized/nested.v2.gcov"]
)
def test_a_trailer_is_passed_over(name):
    content = (SAMPLES / name).read_bytes()
    longer = content + b"\x80any bytes\0"
    model = read(longer)
    assert model.same_content(read(content))
    assert content_end(memoryview(longer), model.origin.encoding) == len(content)


def test_the_first_compact_layout_has_no_place_for_a_trailer():
    content = (SAMPLES / "llvm-7/nested.compbinary").read_bytes()
    assert content_end(memoryview(content), "compbinary") is None


def test_an_unused_name_is_found_and_not_carried_on():
    content = (SAMPLES / "synthesized/pipeline.unused-name.binary").read_bytes()
    count_offset, count, first, end = name_table_span(memoryview(content))
    names = content[first : end - 1].split(b"\0")
    assert (content[count_offset], len(names)) == (count, count)
    assert names[-1].startswith(b"example-label")
    assert write(read(content), "binary") == write(source("pipeline"), "binary")


@pytest.mark.parametrize("name", FIXTURES)
def test_each_function_can_be_read_alone(name):
    content = memoryview((SAMPLES / name).read_bytes())
    whole = read(content, ignore)
    for index, tree in enumerate(trees(whole)):
        assert trees(SampleDecoder().decode_functions(content, [whole.title(index)], ignore)) == [
            tree
        ]


@pytest.mark.parametrize("name", ["llvm-16/nested.compbinary", "llvm-22/nested.md5.extbinary"])
def test_a_hashed_function_is_found_by_name(name):
    content = memoryview((SAMPLES / name).read_bytes())
    model = SampleDecoder().decode_functions(content, [b"_Z4missv", b"absent"], no_warning)
    assert [(tree.name, tree.total) for tree in trees(model)] == [(name_hash(b"_Z4missv"), 401)]


def test_reading_one_function_leaves_the_others_alone():
    content = bytearray((SAMPLES / "llvm-22/calls.extbinary").read_bytes())
    sections = SampleDecoder().section_table(memoryview(bytes(content))).sections
    start = next(section.offset for section in sections if section.kind == 32)
    content[start : start + 12] = b"\xff" * 12
    model = SampleDecoder().decode_functions(memoryview(content), [b"op_mul"], no_warning)
    assert text(model) == b"op_mul:10000:5000\n 1: 5000\n"


def test_one_decoder_reads_file_after_file_from_one_buffer():
    decoder = SampleDecoder()
    buffer = bytearray(4096)
    models = []
    for name in FIXTURES:
        content = (SAMPLES / name).read_bytes()
        buffer[: len(content)] = content
        models.append(decoder.decode(memoryview(buffer)[: len(content)], ignore))
    for name, model in zip(FIXTURES, models, strict=True):
        assert write(model, warn=ignore) == write(read(name, ignore), warn=ignore)
