"""The command lines of build systems and coverage scripts, as they write them."""

import re
import shutil

import pytest

from support import DATA, PROFDATA, llvm_profdata, posix_only, run, tool
from support.compilers import COVERAGE, PROGRAMS, clang, raw_profiles

pytestmark = posix_only("the shell")

MERGES = {
    "cargo-llvm-cov": "merge -sparse -f list -o out",
    "cargo-llvm-cov, lenient": "merge -sparse -f list -o out -failure-mode=all",
    "grcov": "merge -f - -sparse -o out --num-threads 2 < list",
    "grcov 0.8, Swift PM, Android": "merge -sparse raw/*.profraw -o out",
    "Android, second try": "merge -sparse raw/*.profraw cut.profraw -o out -failure-mode=all",
    "cargo-pgo, Firefox": "merge -o out raw/*.profraw",
    "rustc opt-dist": "merge -o out raw",
    "Chromium, each file": "merge -o out --sparse raw/values-0.profraw",
    "Chromium, final": "merge -o out -sparse=true -f list",
    "Chromium code_coverage": "merge -o out -sparse=true raw/*.profraw",
    "Fuchsia": "merge --sparse --output out --failure-mode=any --num-threads 2 @list",
    "Fuchsia, final": "merge --failure-mode=any --sparse --output out *.profdata",
    "OSS-Fuzz, each target": "merge -j=1 -sparse raw/values-*.profraw -o out",
    "OSS-Fuzz, final": "merge -sparse *.profdata -o out",
    "ClickHouse": "merge -sparse -failure-mode=any raw/*.profraw -o out",
    "Bazel": "merge -output out raw/*.profraw",
    "CPython": "merge -output=out *.profclangr",
    "Stockfish": "merge -output=out raw/*.profraw",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    clang(22, *COVERAGE, "-Wl,--build-id", PROGRAMS / "values.c", "-o", folder / "values")
    (folder / "raw").mkdir()
    for raw in raw_profiles(folder / "values", [], ["41"], ["2"]):
        shutil.copy(raw, raw.with_suffix(".profclangr"))
        llvm_profdata(22, "merge", raw, "-o", raw.with_suffix(".profdata"))
        (folder / "cut.profraw").write_bytes(raw.read_bytes()[:200])
        raw.rename(folder / "raw" / raw.name)
    (folder / "list").write_text("".join(f"{raw}\n" for raw in (folder / "raw").iterdir()))
    return folder


@pytest.fixture
def folder(inputs, tmp_path):
    return shutil.copytree(inputs, tmp_path / "inputs")


@pytest.fixture(params=["profdata", "link"])
def ours(request, tmp_path):
    if request.param == "profdata":
        return PROFDATA
    (tmp_path / "llvm-profdata").symlink_to(PROFDATA)
    return tmp_path / "llvm-profdata"


def shell(program, line, folder, **options):
    return run("sh", "-c", f'"$0" {line}', program, cwd=folder, **options)


def records(profile, *options):
    return llvm_profdata(22, "merge", "--text", *options, profile, "-o", "-").stdout.decode()


@pytest.mark.parametrize("line", MERGES.values(), ids=MERGES)
def test_merge_gives_the_same_records(line, ours, folder):
    theirs = shell(tool("llvm", 22, "llvm-profdata"), line, folder)
    expected = records((folder / "out").rename(folder / "expected"))
    done = shell(ours, line, folder)
    assert records(folder / "out") == expected
    assert "\nmain\n" in expected
    assert (done.stdout, bool(done.stderr)) == (b"", bool(theirs.stderr))


@pytest.mark.parametrize("client", ["ClickHouse", "grcov 0.8, Swift PM, Android"])
def test_a_bad_input_fails_and_leaves_no_output(client, ours, folder):
    shutil.copy(folder / "cut.profraw", folder / "raw")
    shell(ours, MERGES[client], folder, status=1)
    assert not (folder / "out").exists()


def test_fuchsia_can_parse_the_build_ids(ours, folder):
    line = "show --binary-ids raw/values-0.profraw 2>&1"
    printed = shell(ours, line, folder).stdout
    assert re.search(rb"\nBinary IDs: \n[0-9a-f]+\n\Z", printed)
    assert printed == shell(tool("llvm", 22, "llvm-profdata"), line, folder).stdout


def test_fuchsia_finds_binaries_by_build_id(ours, tmp_path):
    build_id, program = "0123456789abcdef", tmp_path / "values"
    flags = ("-mllvm", "-profile-correlate=binary", f"-Wl,--build-id=0x{build_id}")
    clang(22, *COVERAGE, *flags, PROGRAMS / "values.c", "-o", program)
    (tmp_path / "rsp").write_text("".join(f"{raw}\n" for raw in raw_profiles(program, [], ["41"])))
    store = tmp_path / "debug" / ".build-id" / build_id[:2]
    store.mkdir(parents=True)
    program.rename(store / f"{build_id[2:]}.debug")
    line = "merge --sparse --output out --failure-mode=all --correlate=binary"
    line += " --debug-file-directory debug @rsp"
    shell(tool("llvm", 22, "llvm-profdata"), line, tmp_path)
    expected = records((tmp_path / "out").rename(tmp_path / "expected"))
    shell(ours, line, tmp_path)
    assert records(tmp_path / "out") == expected
    assert "\nmain\n" in expected


def test_the_linux_autofdo_guide_merges_samples_without_saying_so(ours, tmp_path):
    situation = DATA / "situations" / "sample-without-flag"
    shell(ours, f"merge -o '{tmp_path}/out' monday.afdo tuesday.afdo", situation)
    expected = records(situation / "expected.proftext", "--sample")
    assert records(tmp_path / "out", "--sample") == expected
