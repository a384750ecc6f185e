"""What a reader remembers of earlier files must never show in what it makes of a later one."""

import struct
import zlib

import pytest

from profdata._base.diagnostics import KernelFault, ProfileError
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.settings import Settings
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import Plan
from profdata._instr.formats.raw.run import has_only_counters
from profdata._instr.model.functions import functions_of
from profdata._instr.settings import InstrReading
from profdata._io.inputs import Input
from profdata._native.cursor import Cursor
from profdata._native.names import Names
from profdata._pipeline.decode import Decoder
from profdata._pipeline.fold import POSITIONS, Accumulator, FoldOptions, Partial, finish
from support.instr import INSTR, MANIFEST, record
from support.raw import raw_profile, words
from support.sample import uleb

RAW = [row["file"] for row in MANIFEST if row["format"] == "raw"]


def outcome(decoder, content):
    said = []
    try:
        [model] = decoder.decode(memoryview(content), "file", said.append)
    except ProfileError as problem:
        return problem.diagnostic
    return list(functions_of(model.records)), model[1:], said


@pytest.mark.parametrize("name", RAW)
def test_a_further_run_reads_as_the_first(name):
    content = (INSTR / name).read_bytes()
    decoder = Decoder()
    first, *further = (outcome(decoder, content) for _ in range(3))
    assert further == [first, first]
    assert outcome(decoder, content * 2) == outcome(Decoder(), content * 2)


@pytest.mark.parametrize(
    "name",
    [
        "raw/v10-clang22-vtable.profraw",
        "raw/v10-clang22-build-id.profraw",
        "raw/v10-clang22-temporal.profraw",
        "raw/v11-clang23-mcdc.profraw",
        "platforms/v08-clang14-windows-fe.profraw",
        "raw/v07-clang13-i386-ir.profraw",
        "raw/v08-clang14-s390x-ir.profraw",
        "historic/v02-clang3.8-shared.profraw",
    ],
)
def test_no_changed_or_missing_byte_hides_behind_a_remembered_run(name):
    whole = (INSTR / name).read_bytes()
    for offset in range(len(whole)):
        changed = whole[:offset] + bytes([whole[offset] ^ 1]) + whole[offset + 1 :]
        for content in (changed, whole[: offset + 1]):
            decoder = Decoder()
            outcome(decoder, whole)
            assert outcome(decoder, content) == outcome(Decoder(), content), offset


def chunk(plain):
    packed = zlib.compress(plain, 0)
    return uleb(len(plain), len(packed)) + packed


def names_in(reader, section):
    chunks = reader.begin_profile(Cursor(section))
    return [[reader.resolver.names[number] for number in numbers] for numbers in chunks]


def test_chunks_of_one_size_and_checksum_are_told_apart():
    first, second = b"bbb\x01" + b"z" * 20, b"c`c\x01" + b"z" * 20
    assert chunk(first)[-16:] == chunk(second)[-16:]
    reader = NameReader(Names(), ONE_THREAD)
    expected = [text.split(b"\x01") for text in (first, second, first)]
    assert names_in(reader, chunk(first) + chunk(second) + chunk(first)) == expected


def test_very_many_chunks_with_one_ending_are_refused():
    section = b"".join(uleb(1, 20) + struct.pack("<I", n) + b"x" * 16 for n in range(100_000))
    with pytest.raises(KernelFault, match="bad-compression"):
        names_in(NameReader(Names(), ONE_THREAD), section)


def test_a_chunk_beside_a_damaged_one_is_read_when_it_comes_again():
    reader = NameReader(Names(), ONE_THREAD)
    with pytest.raises(ProfileError, match="states 9 bytes where 0 remain"):
        names_in(reader, chunk(b"f") + uleb(9, 0))
    assert names_in(reader, chunk(b"g") + chunk(b"f")) == [[b"g"], [b"f"]]


def test_a_count_that_nears_the_limit_saturates_in_a_further_run(merge):
    whole = (INSTR / "raw/v10-clang22-fe.profraw").read_bytes()
    ids, records = struct.unpack_from("<2Q", whole, 16)
    first_counter = 128 + ids + 64 * records
    huge = merge.folder / "huge"
    huge.write_bytes(whole[:first_counter] + struct.pack("<Q", 2**63) + whole[first_counter + 8 :])
    found = merge.records("-j=1", "--failure-mode=warn", huge, huge, huge)
    assert max(max(counters) for counters, _, _ in found.values()) == 2**64 - 3
    assert "counter overflow" in merge.messages


def merged_at_once(contents, weights, **options):
    """The records and the warnings, from one thread that may add repeats without decoding them."""
    accumulator = Accumulator(FoldOptions(**options))
    for number, (content, weight) in enumerate(zip(contents, weights, strict=True)):
        accumulator.add(str(number), memoryview(content), weight, number * POSITIONS)
    return finished(accumulator.partial, len(contents), options)


def merged_apart(contents, weights, **options):
    """The same, with each file read by a decoder of its own."""
    total = Partial()
    for number, (content, weight) in enumerate(zip(contents, weights, strict=True)):
        accumulator = Accumulator(FoldOptions(**options))
        accumulator.add(str(number), memoryview(content), weight, number * POSITIONS)
        total.absorb(accumulator.partial)
    return finished(total, len(contents), options)


def finished(total, count, options):
    said = []
    inputs = [Input(str(number)) for number in range(count)]
    [model] = finish(total, inputs, FoldOptions(**options), said.append)
    return list(functions_of(model.records)), model.flags, model.traces, said


@pytest.mark.parametrize("name", RAW)
def test_repeats_add_up_as_files_read_apart(name):
    contents, weights = [(INSTR / name).read_bytes()] * 6, [1, 1, 1, 3, 3, 1]
    assert merged_at_once(contents, weights) == merged_apart(contents, weights)


def test_no_changed_or_missing_byte_hides_among_repeats():
    whole = (INSTR / "platforms/v08-clang14-windows-fe.profraw").read_bytes()
    for offset in range(len(whole)):
        changed = whole[:offset] + bytes([whole[offset] ^ 0x81]) + whole[offset + 1 :]
        for content in (changed, whole[:offset]):
            files = [whole, whole, content, whole], [1] * 4
            found = merged_at_once(*files, failure_mode="all")
            assert found == merged_apart(*files, failure_mode="all"), offset


@pytest.mark.parametrize("count", [2**55, 2**56 - 1, 2**56, 2**56 + 1, 2**64 - 1])
def test_repeats_with_huge_counts_neither_wrap_nor_escape_the_check(count):
    small, huge = (raw_profile([(b"f", 1, 0, 2)], words(5, each)) for each in (7, count))
    files = [small, small, *[huge] * 600, small], [1] * 603
    for mode in ("all", "warn"):
        assert merged_at_once(*files, failure_mode=mode) == merged_apart(*files, failure_mode=mode)


def test_a_wrong_name_in_an_indexed_file_does_not_spoil_the_next(merge, zero_thresholds):
    whole = merge(merge.file("in", record("first", 1, [2]), record("second", 1, [3])))
    decoder = Decoder(workers=Workers(2))
    damaged = whole.replace(b"second", b"sekond")
    assert outcome(decoder, damaged) == outcome(Decoder(), damaged)
    assert "does not have the hash" in outcome(decoder, damaged).message
    assert outcome(decoder, whole) == outcome(Decoder(), whole)


@pytest.mark.parametrize("with_names", [False, True])
def test_two_threads_together_verify_every_name(with_names, merge, zero_thresholds):
    names = [f"function_{number:04}" for number in range(700)]
    whole = merge(merge.file("in", *(record(name, 1, [2]) for name in names)))
    settings = Settings(InstrReading(with_names=with_names))
    for name in map(str.encode, names):
        decoder = Decoder(settings=settings, workers=Workers(2))
        assert (
            "does not have the hash" in outcome(decoder, whole.replace(name, name.upper())).message
        )


def test_a_plain_run_is_decoded_once_and_then_only_added(monkeypatch):
    decoded = []
    decode = Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda *given: decoded.append(1) or decode(*given))
    run = raw_profile([(b"f", 1, 0, 2)], words(5, 7))
    [function], *_ = merged_at_once([run] * 5, [1] * 5)
    assert (list(function.counters), len(decoded)) == ([25, 35], 1)


def test_a_run_that_is_followed_spares_the_next_ones_their_decoding(monkeypatch):
    decoded = []
    decode = Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda *given: decoded.append(1) or decode(*given))
    first, second = (raw_profile([(name, 1, 0, 2)], words(5, 7)) for name in (b"f", b"longer_name"))
    taken = []

    def take(names, model, weight):
        taken.append((list(names), model.records.counters.tolist()))

    accumulator = Accumulator(FoldOptions(take=take, takes_sums=True))
    for number, run in enumerate([first, second, second, second]):
        accumulator.add(str(number), memoryview(run), 1, number * POSITIONS, number in (1, 2))
    assert accumulator.partial.inputs == 4
    assert (taken, len(decoded)) == ([(["0"], [5, 7]), (["1", "2", "3"], [15, 21])], 2)


def test_every_part_of_a_plan_is_known_to_the_adding_of_repeats():
    """A new field may mean that `has_only_counters` must be false for it."""
    same_in_every_run = {"template", "counter_spans", "hashes", "bitmap_layouts"}
    never_remembered = {"mixes_compilers"}
    asked = set(has_only_counters.__code__.co_names)
    assert set(Plan._fields) - asked == same_in_every_run | never_remembered
