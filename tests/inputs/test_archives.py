"""Compressed files and archives merge as the files in them do, or not at all."""

import bz2
import gzip
import io
import lzma
import tarfile
import tracemalloc
import zipfile
from functools import partial

import pytest

from profdata._base import thresholds
from profdata._base.diagnostics import Diagnostic, ProfileError
from profdata._base.optional import zstd
from profdata._base.workers import Workers
from profdata._io.contents import profiles_of, read_file
from profdata._io.inputs import Input, expand
from profdata._io.packing import HEAD_SIZE
from profdata._pipeline.fold import FoldOptions
from profdata._pipeline.threads import fold_on_threads
from support import posix_only, profdata
from support.instr import INSTR, Merger, counters_of, record

RUNS = {
    "a.profraw": (INSTR / "raw" / "v10-clang22-ir.profraw").read_bytes(),
    "dir/b.profraw": (INSTR / "raw" / "v10-clang22-ir-run2.profraw").read_bytes(),
    "dir/c.profraw": (INSTR / "raw" / "v08-clang14-ir.profraw").read_bytes(),
}


def tar_of(files, **options):
    """`files` may be pairs, to repeat a name. A text in place of bytes is a hard link's target."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", **options) as tar:
        for name, content in files.items() if isinstance(files, dict) else files:
            header = tarfile.TarInfo(name)
            if isinstance(content, str):
                header.type, header.linkname, content = tarfile.LNKTYPE, content, b""
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))
    return packed.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def counts(*values):
    return {f"{n}.proftext": record("f", 1, [value]).encode() for n, value in enumerate(values)}


checked_zstd = partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1})
PACKERS = {
    "tar": tar_of,
    "gnu tar": lambda files: tar_of(files, format=tarfile.GNU_FORMAT),
    "tar.gz": lambda files: gzip.compress(tar_of(files)),
    "tar.xz": lambda files: lzma.compress(tar_of(files)),
    "tar.bz2": lambda files: bz2.compress(tar_of(files)),
    "tar.zst": lambda files: checked_zstd(tar_of(files)),
    "padded xz": lambda files: lzma.compress(tar_of(files)) + bytes(100_000),
    "padded zst": lambda files: zstd.compress(tar_of(files)) + bytes(777),
    "pzstd": lambda files: b"P*M\x18\4\0\0\0size" + zstd.compress(tar_of(files)),
    "zip": zip_of,
    "stored zip": lambda files: zip_of(files, zipfile.ZIP_STORED),
    "zip.gz": lambda files: gzip.compress(zip_of(files)),
    "gz in tar": lambda files: tar_of({name: gzip.compress(files[name]) for name in files}),
    "xz in zip": lambda files: zip_of({name: lzma.compress(files[name]) for name in files}),
    "tar.gz in zip": lambda files: zip_of({"runs.tgz": gzip.compress(tar_of(files))}),
    "zip in tar": lambda files: tar_of({"runs.zip": zip_of(files)}),
}


@pytest.fixture
def merge(tmp_path, capsys):
    return Merger(tmp_path, capsys)


@pytest.fixture
def put(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Large files are streamed, and their members shared among threads."""
    if request.param == "large":
        monkeypatch.setattr(thresholds, "READ_AT_ONCE_BYTES", 0)
        monkeypatch.setattr(thresholds, "SMALL_FILE_BYTES", 0)


@pytest.mark.parametrize("packing", PACKERS)
def test_an_archive_merges_as_its_files(packing, size, merge, put):
    expected = merge(*(put(f"plain/{name}", content) for name, content in RUNS.items()))
    messages = merge.messages
    archive = put("artifacts/no-suffix", PACKERS[packing](RUNS))
    assert merge(archive, "-j=1") == merge(archive.parent, "-j=3") == expected
    assert merge.messages == messages


@pytest.mark.parametrize(
    "compress", [gzip.compress, lzma.compress, bz2.compress, zstd.compress, bytes]
)
def test_a_compressed_file_merges_and_reads_as_its_content(compress, size, merge, put):
    run = RUNS["a.profraw"]
    packed = put("misnamed.tar", compress(run[:100]) + compress(run[100:]))
    assert merge(packed) == merge(put("plain.gz", run))
    assert read_file(str(packed)) == run


@pytest.mark.parametrize("packing", ["tar.gz", "zip"])
def test_an_archive_may_come_through_a_pipe(packing, merge, put):
    archive = PACKERS[packing](RUNS)
    assert profdata("merge", "-", stdin=archive).stdout == merge(put("runs", archive))


def test_members_take_the_weight_of_their_archive(merge, put):
    archive = put("runs.tar", tar_of(counts(1, 10)))
    merged = merge.records(f"--weighted-input=3,{archive}", put("more", counts(500)["0.proftext"]))
    assert counters_of(merged) == {"f": [533]}


@pytest.mark.parametrize("threads", [1, 4])
def test_the_first_member_wins_a_clash(threads, size, merge, put):
    shapes = {f"{n}": record("f", 1, [n] * n).encode() for n in (3, 2, 1)}
    archive = put("runs.zip", zip_of(shapes))
    later = put("later", record("f", 1, [4] * 4).encode())
    assert counters_of(merge.records(archive, later, "-j", threads)) == {"f": [3, 3, 3]}
    losers = [line.split(": ")[0] for line in merge.messages.splitlines() if "mismatch" in line]
    assert losers == [f"{archive}/2", f"{archive}/1", str(later)]


@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_a_bad_member_fails_alone(pack, size, merge, put):
    cut = {"dir/cut.profraw": RUNS["a.profraw"][:200], "cut.gz": gzip.compress(b"f" * 999)[:-4]}
    archive = put("runs", pack(cut | counts(1, 10)))
    assert "2 of 4 inputs could not be read" in merge.error(archive)
    assert counters_of(merge.records(archive, "--failure-mode=all", "-j=2")) == {"f": [11]}
    assert f"{archive}/dir/cut.profraw: " in merge.messages
    assert f"{archive}/cut.gz: cannot unpack: the file is cut short" in merge.messages


def stored_tar_gz_with_a_changed_count():
    return gzip.compress(tar_of(counts(777, *[1] * 200)), 0).replace(b"\n777\n", b"\n778\n")


WHOLE_TAR = tar_of(counts(1, 10))
DAMAGED = {
    "cut in a header": (WHOLE_TAR[:1100], "cut short"),
    "cut in a member": (WHOLE_TAR[:1540], "unexpected end of data"),
    "cut between members": (WHOLE_TAR[:1024], "cut short"),
    "changed header": (WHOLE_TAR.replace(b"1.proftext", b"1.profteXt"), "checksum at byte 1024"),
    "zeroed header": (WHOLE_TAR[:1024] + bytes(512) + WHOLE_TAR[1536:], "data follows"),
    "joined tars": (WHOLE_TAR * 2, "data follows"),
    "changed count": (stored_tar_gz_with_a_changed_count(), "CRC check failed"),
    "no checksum": (gzip.compress(WHOLE_TAR)[:-8], "cut short"),
    "cut xz": (lzma.compress(WHOLE_TAR)[:-8], "cut short"),
    "second xz stream": (lzma.compress(counts(1)["0.proftext"]) + b"\xff" * 64, "cannot unpack"),
    "cut zip": (zip_of(counts(1, 10))[:-30], "index is cut off"),
    "joined zips": (zip_of(counts(1)) + zip_of(counts(10)), "does not list all"),
    "cut inner tar": (zip_of(counts(5) | {"inner": WHOLE_TAR[:1024]}), "cut short"),
    "cut zstd": (checked_zstd(counts(1)["0.proftext"])[:-2], "cut short"),
    "cut bzip2": (bz2.compress(WHOLE_TAR)[:-2], "cut short"),
    "second bzip2 stream": (bz2.compress(counts(1)["0.proftext"]) + b"BZh9?" * 9, "cannot unpack"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_archive_adds_nothing(damage, size, merge, put):
    content, cause = DAMAGED[damage]
    good = put("good.tar", tar_of(counts(500)))
    inputs = good, put("bad", content), good
    assert "1 of 3 inputs could not be read" in merge.error(*inputs)
    assert cause in merge.messages
    for threads in (1, 6):
        merged = merge.records(*inputs, "--failure-mode=all", "-j", threads)
        assert counters_of(merged) == {"f": [1000]}


@pytest.mark.parametrize("packing", ["tar.gz", "tar.xz", "tar.zst", "stored zip"])
def test_no_cut_or_changed_byte_passes_unnoticed(packing):
    files = counts(1, 10)
    whole = PACKERS[packing](files)
    for at in range(8, len(whole)):
        changed = (whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :] for bits in (1, 0x80))
        for damaged in (whole[:at], *changed):
            found = [content for _, content in profiles_of(Input("runs", loaded=damaged))]
            noticed = any(isinstance(content, Diagnostic) for content in found)
            assert noticed or list(map(bytes, found)) == list(files.values()), at


@posix_only("symbolic links")
def test_symbolic_links_are_not_silently_missed(merge, tmp_path, put):
    first = put("runs/a", counts(1)["0.proftext"])
    first.with_name("b").symlink_to("a")
    with tarfile.open(tmp_path / "runs.tar", "w") as tar:
        tar.add(first.parent, ".")
    assert "runs.tar/b: cannot unpack: this is a link" in merge.error(tmp_path / "runs.tar")


ONE, TEN, HUNDRED = counts(1, 10, 100).values()
AS_UNPACKED = {
    "replaced": ([("a", ONE), ("b", TEN), ("./a", HUNDRED)], 110),
    "damaged, then replaced": ([("a", ONE[:-2]), ("a", TEN)], 10),
    "hard links": ([("a", ONE), ("b", "a"), ("c", TEN), ("d", "./b")], 13),
    "link to itself": ([("a", ONE), ("a", "a")], 1),
    "link replaces": ([("a", ONE), ("b", TEN), ("b", "a")], 2),
    "target replaced": ([("a", ONE), ("b", "a"), ("a", TEN)], 11),
    "inner tars": ([("t", tar_of([("a", ONE), ("a", TEN)])), ("u", "t"), ("a", ONE)], 21),
}


@pytest.mark.parametrize("case", AS_UNPACKED)
def test_a_tar_counts_as_the_files_that_unpacking_leaves(case, size, merge, put):
    entries, total = AS_UNPACKED[case]
    archive = put("runs.tgz", gzip.compress(tar_of(entries)))
    assert counters_of(merge.records(archive, "-j=2")) == {"f": [total]}
    assert not merge.messages
    found = [bytes(content) for _, content in profiles_of(Input(str(archive)))]
    assert sum(int(content.split()[-1]) for content in found) == total


def test_a_long_tar_is_read_twice_from_a_file_and_refused_from_a_pipe(size, merge, put):
    archive = tar_of([("a", ONE), ("b", b"#" * HEAD_SIZE + b"\n" + TEN), ("a", HUNDRED)])
    assert counters_of(merge.records(put("runs.tar", archive))) == {"f": [110]}
    refused = profdata("merge", "-", stdin=archive, status=1)
    assert b"a later 'a' replaces one that was already read" in refused.stderr


def test_the_last_of_a_zip_s_entries_wins_under_either_slash(merge, put):
    archive = put("runs.zip", zip_of({"dir\\": b"", "dir/a": ONE, "dir\\a": TEN}))
    assert [name for name, _ in profiles_of(Input(str(archive)))] == [f"{archive}/dir/a"]
    assert counters_of(merge.records(archive)) == {"f": [10]}


@pytest.mark.parametrize("empty", [tar_of({}), bytes(1024), gzip.compress(tar_of({}))], ids=len)
def test_a_shard_without_profiles_is_no_damage(empty, merge, put):
    inner = put("artifact.zip", zip_of({"shard.tar": empty, "a": TEN}))
    assert counters_of(merge.records(put("shard", empty), inner)) == {"f": [10]}
    assert "starts with zeros" in merge.error(put("run.profraw", bytes(1024)))


def test_folders_and_macos_attributes_are_no_inputs(merge, put):
    extras = {
        "dir/": b"",
        "dir/.DS_Store": b"\0\0\0\1Bud1",
        "__MACOSX/._0.proftext": b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X",
    }
    assert counters_of(merge.records(put("runs.zip", zip_of(extras | counts(4))))) == {"f": [4]}
    assert not merge.messages


def test_an_empty_archive_is_remarked_on(merge, put):
    archive = put("runs.zip", zip_of({}))
    merge(archive)
    assert f"left out 1 empty ({archive})" in merge.messages


def test_packing_has_a_limit(merge, put):
    content = counts(1)["0.proftext"]
    for _ in range(12):
        content = zip_of({"inner": content})
    assert "packed more than 8 times over" in merge.error(put("deep.zip", content))


def test_one_profile_is_read_only_from_an_archive_of_one(put):
    assert read_file(str(put("one.zip", zip_of(counts(1))))) == counts(1)["0.proftext"]
    with pytest.raises(ProfileError, match="holds several files"):
        read_file(str(put("two.zip", zip_of(counts(1, 2)))))


def test_reading_a_tar_keeps_only_the_names_of_its_members(put, monkeypatch):
    monkeypatch.setattr(thresholds, "READ_AT_ONCE_BYTES", 0)

    def peak(count):
        (given,) = expand([Input(str(put("runs.tar", tar_of(counts(*range(count))))))], print)
        tracemalloc.start()
        try:
            assert sum(1 for _ in profiles_of(given)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1700) < peak(1100) + 600 * 200


@pytest.mark.parametrize("packing", ["tar.gz", "zip"])
def test_progress_counts_members_and_ends_at_the_stored_size(packing, size, put):
    paths = put("runs", PACKERS[packing](RUNS)), put("plain", RUNS["a.profraw"])
    inputs = expand([Input(str(path)) for path in paths], print)
    steps = []
    fold_on_threads(inputs, FoldOptions(), Workers(4), lambda *step: steps.append(step))
    files, stored, found = map(sum, zip(*steps, strict=True))
    assert files == len(inputs) + found == 4
    assert stored == sum(path.stat().st_size for path in paths)
