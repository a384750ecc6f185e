"""Nothing vanishes unseen: what a merge leaves out, how it says so, and the choice by name."""

import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest

import profdata as api
from profdata._io.choice import NameChoice
from profdata._io.packing import HEAD_SIZE
from support import PROFDATA, posix_only, profdata
from support.instr import counters_of, record

if sys.platform != "win32":
    import resource


def count(value, header=""):
    return header + record("f", 1, [value])


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Writes files under relative names."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def runs(put):
    """Eight inputs, of which three are good."""
    put({f"runs/good{n}": count(10**n) for n in range(3)})
    put({f"runs/empty{n}": "" for n in range(4)} | {"runs/cut": "f\n1\n2\n5\n"})


@pytest.mark.parametrize("threads", [1, 3])
def test_one_line_says_what_was_left_out(threads, runs, merge):
    assert counters_of(merge.records("runs", "--failure-mode=all", "-j", threads)) == {"f": [111]}
    assert merge.messages.replace("\\", "/").splitlines()[-1] == (
        "warning: merged 3 of 8 inputs; left out 4 empty (runs/empty0, runs/empty1, runs/empty2, "
        "...), 1 damaged (runs/cut) [inputs-left-out]"
    )


@pytest.mark.parametrize("family", ["--instr", "--sample"])
def test_a_merge_of_only_empty_files_says_so(family, put, merge):
    put({"run": ""})
    merge(family, "run")
    assert "merged 0 of 1 input; left out 1 empty (run)" in merge.messages


def test_inputs_that_are_not_selected_are_counted(put, merge):
    put({"a": count(1), "b": count(10)})
    profdata("label", "a", "job=unit")
    assert counters_of(merge.records("a", "b", "--select=job=unit")) == {"f": [1]}
    assert "merged 1 of 2 inputs; left out 1 not selected (b)" in merge.messages
    assert "the limit is 0" in merge.error("a", "b", "--select=job=unit", "--max-skipped=0")


@pytest.mark.parametrize(("within", "past"), [("5", "4"), ("62.5%", "62.49%"), ("100%", "0%")])
def test_past_the_limit_nothing_is_written(within, past, runs, merge, tmp_path):
    merge("runs", "--failure-mode=all", "--max-skipped", within)
    refusal = merge.error("runs", "--failure-mode=warn", "--max-skipped", past, "-o", "new")
    assert f"5 of 8 inputs would be left out, and the limit is {past}: 4 empty" in refusal
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("limit", ["", "%", "-1", "1.5", "101%", "1e3", "nan%"])
def test_a_limit_is_a_number_or_a_percentage(limit, runs, merge):
    assert "neither a number of inputs" in merge.error("runs", f"--max-skipped={limit}")


@pytest.mark.parametrize(
    ("first", "other", "code"),
    [
        (count(1, ":ir\n"), count(100, ":ir\n:entry_first\n"), "incompatible-kinds"),
        (count(1, ":ir\n"), count(100, ":fe\n"), "incompatible-kinds"),
        (count(1), "f:100:0\n 1: 100\n", "mixed-families"),
        ("f:1:0\n 1: 1\n", "[main:1 @ f]:100:0\n 1: 100\n", "incompatible-kinds"),
    ],
    ids=["counters", "front end", "families", "contexts"],
)
def test_a_clash_of_kinds_follows_the_failure_mode(first, other, code, put, merge):
    put({"a": first, "b": other, "c": first, "d": other})
    assert f"[{code}]" in merge.error(*"abcd")
    expected = merge("a", "c")
    for options in (["--failure-mode=all", "-j=1"], ["--failure-mode=warn", "-j=4"]):
        assert merge(*"abcd", *options) == expected
        assert f"[{code}]" in merge.messages
        assert "merged 2 of 4 inputs; left out 2 of another kind (b, d)" in merge.messages


@pytest.fixture
def artifacts(put):
    tarred, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(None, "w:gz", tarred) as tar:
        for name, content in {"job/b.proftext": count(10), "job/junit.xml": "<a/>"}.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content.encode()))
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("job.tgz", tarred.getvalue())
        archive.writestr("flaky/c.proftext", count(100))
    put({"ci/a.proftext": count(1), "ci/test.log": "ok 1\n", "ci/shard.zip": zipped.getvalue()})


@pytest.mark.parametrize(
    ("options", "total"),
    [
        ("--include=*.proftext", 111),
        ("--exclude=*.log --exclude=*.xml", 111),
        ("--include=*.proftext --exclude=flaky", 11),
        ("--include=*.proftext --exclude=shard.zip", 1),
        ("--include=job/*.proftext --include=ci/a.*", 11),
        ("--include=*.zip --exclude=*.xml", 110),
    ],
)
def test_files_are_chosen_by_name_at_every_depth(options, total, artifacts, merge):
    merged = merge.records("ci", *options.split(), "--max-skipped=0")
    assert counters_of(merged) == {"f": [total]}
    assert "other files by name (ci" in merge.messages
    assert "no-match" not in merge.messages


def test_a_file_that_is_named_is_read_and_an_idle_pattern_is_reported(artifacts, merge):
    assert counters_of(merge.records("ci/a.proftext", "--exclude=*.proftext")) == {"f": [1]}
    assert "the exclude pattern '*.proftext' matches no file" in merge.messages
    assert "the include pattern '*.profraw' matches" in merge.error("ci", "--include=*.profraw")


@pytest.mark.parametrize(
    ("pattern", "is_taken"),
    [("tmp", False), ("*runs*", False), ("runs/a", True), ("a/*.raw", False), ("a/**/*.raw", True)],
)
def test_what_a_pattern_matches(pattern, is_taken):
    assert NameChoice([pattern]).takes("/tmp/runs/a/b/c.raw", len("/tmp/runs")) == is_taken


def test_python_has_the_same_options(artifacts, put):
    put({"ci/empty.proftext": ""})
    seen = []
    options = {"include": ["*.proftext"], "exclude": ["flaky"], "on_warning": seen.append}
    merged = api.merge(["ci"], max_skipped="34%", **options)
    assert list(merged.functions[0].counts) == [11]
    assert [each.code for each in seen] == ["inputs-left-out"]
    with pytest.raises(api.ProfileError, match="1 of 3 inputs would be left out"):
        api.merge(["ci"], max_skipped=0, **options)


def test_info_chooses_by_name_and_by_label(artifacts):
    profdata("label", "ci/a.proftext", "job=unit")
    for options, files in ((), 3), (["--select=job=unit"], 1):
        listing = profdata("info", "--json", "ci", "--include=*.proftext", *options).stdout
        assert [json.loads(line)["whole"] for line in listing.splitlines()] == [True] * files
    assert json.loads(listing)["labels"] == {"job": ["unit"]}


STRAYS = {
    "log": "running 3 tests\ntest a ... ok\ntest b ... ok\n",
    "one line": "<testsuite/>\n",
    "xml": '<?xml version="1.0"?>\n<testsuite>\n  <testcase/>\n</testsuite>\n',
    "json": '{\n  "lines": 3\n}\n',
    "xml with a number": "<count>\n12\n</count>\n",
    "json with a number": "[\n 1\n]\n",
    "log with a number": "Running tests\n3\nok\n",
    "log with a time": "Started at 12:30:45\nrunning\n",
    "only times": "2026-01-01T12:30:45\n2026-01-01T12:30:46\n",
    "workflow log": "::group::Run tests\nok\n::endgroup::\n",
    "gradle log": ":compileJava\n:app:test\nBUILD SUCCESSFUL\n",
    "go log": "--- FAIL: TestParse (0.00s)\nFAIL\n",
    "addresses": "Backtrace:\n0x7ffe123 in parse\n0x7ffe124 in main\n",
    "rust backtrace": "stack backtrace:\n   0: std::rt::lang_start\n   1: main\n",
    "diff": "--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\n",
    "remarks": "--- !Missed\nPass: inline\n",
    "lcov": "TN:\nSF:a.c\nDA:1,1\nend_of_record\n",
    "gcda": b"adcg*32B\x11\x22\x33\x44\x55\x66\x77\x88\0\0\0\xa1\x08\0\0\0" + bytes(12),
    "clang's gcda": b"adcg*704\x11\0\x33\x44\0\0\0\x01\x02\0\0\0" + bytes(12),
}


@pytest.mark.parametrize("family", [(), ("--sample",)], ids=str)
@pytest.mark.parametrize("stray", STRAYS)
def test_a_stray_file_is_unrecognized(stray, family, put, merge):
    put({"stray": STRAYS[stray]})
    assert "[unrecognized]" in merge.error("stray", *family)


@pytest.mark.parametrize("start", ["#" * HEAD_SIZE + "\nf", "f" * HEAD_SIZE], ids=["note", "name"])
def test_a_long_start_is_no_reason_to_refuse_a_profile(start, put, merge):
    put({"long.gz": gzip.compress(f"{start}\n1\n1\n7\n".encode(), 1)})
    assert list(counters_of(merge.records("long.gz")).values()) == [[7]]


@posix_only("resource limits")
def test_large_stray_files_are_not_loaded(put):
    gigabyte_of_zeros = gzip.compress(bytes(16 << 20), 1) * 64
    put({"runs/a": count(1), "runs/core": b"\x7fELF", "runs/zeros.gz": gigabyte_of_zeros})
    with open("runs/core", "r+b") as core:
        core.truncate(1 << 30)

    def limited(*words):
        return subprocess.run(
            [PROFDATA, *words],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20)),
            capture_output=True,
        )

    merged = limited("merge", "runs", "--failure-mode=all", "-j=1")
    assert (merged.returncode, merged.stderr.count(b"[unrecognized]")) == (0, 2)
    assert limited("info", "runs").stdout.count(b"[unrecognized]") == 2
    assert b"[unrecognized]" in limited("show", "runs/core").stderr


def test_an_empty_remapping_file_is_a_warning(put, merge):
    put({"a": count(1), "names": "# nothing yet\n"})
    merge("a", "--remapping-file=names")
    assert "names: the remapping file renames nothing" in merge.messages
