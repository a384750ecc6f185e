"""What `profdata coverage` takes, what it says of it, and which code it chooses."""

import gzip
import io
import json
import os
import re
import shutil
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import find_spec
from pathlib import Path

import pytest

from profdata._base import thresholds
from profdata._coverage.project.sources import Sources
from profdata._native import heap
from support import posix_only, profdata, require
from support.cov import BUILDS
from support.reports import lcov_record, tally
from support.servers import HOST

ALL_SOURCES = [
    *("rates/bounds.h", "rates/price.cpp", "rates/zones.cpp"),
    *("tracking/main.rs", "tracking/number.rs"),
]


@contextmanager
def serving_this_folder():
    with HTTPServer((HOST, 0), SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


def test_it_says_what_it_found_and_passes_over_other_files(parcels):
    parcels.write("builds/log.txt", "ran 6 tests\n")
    parcels.write("builds/stamp", "")
    parcels.write("builds/log.gz", gzip.compress(bytes(3 << 20)))
    shutil.copy(heap.__file__, "builds")
    parcels.write("builds/gcc.info", lcov_record("rates/price.h", {12: 1}))
    assert parcels.coverage().err == (
        "found 6 profiles, 5 binaries with mappings and 1 lcov file; passed over 4 other files\n"
    )


def test_archives_urls_and_pipes_give_what_the_folders_give(parcels):
    require(find_spec("aiohttp"), "the 'remote' extra")
    expected = parcels.json("--by-test")
    with tarfile.open("one.tar.gz", "w:gz") as archive:
        archive.add("builds/clang-14")
        archive.add("rates")
    with zipfile.ZipFile("two.zip", "w") as archive:
        for path in Path("builds").glob("rust*/*"):
            archive.write(path)
    with tarfile.open(fileobj=(piped := io.BytesIO()), mode="w") as archive:
        archive.add("builds/clang-19")
    with serving_this_folder() as url:
        inputs = ("one.tar.gz", f"{url}/two.zip", "-", "builds/clang-22")
        parcels.write("tmp/stays", "")
        options = ("--by-test", "--json=found.json")
        profdata("coverage", *inputs, *options, stdin=piped.getvalue(), env={"TMPDIR": "tmp"})
    assert json.loads(Path("found.json").read_text()) == expected
    assert os.listdir("tmp") == ["stays"]


def test_indexed_and_text_profiles_are_known_by_their_content(parcels):
    expected = parcels.files("builds/clang-19")
    for encoding in ("--binary", "--text"):
        raw = Path("builds/clang-19").glob("*.profraw")
        parcels.profdata("merge", *raw, encoding, "-o", "merged.bin")
        assert parcels.files("builds/clang-19/quote", "merged.bin") == expected


def test_a_file_counts_once_however_often_it_is_named(parcels):
    expected = parcels.files()
    os.link("builds/clang-14/local.profraw", "builds/again.profraw")
    assert parcels.files("builds", "builds/clang-19", "builds/clang-22/express.profraw") == expected


def test_its_own_earlier_lcov_is_no_input(parcels):
    parcels.coverage("--lcov=builds/all.lcov")
    first = Path("builds/all.lcov").read_text()
    parcels.coverage("--lcov=builds/all.lcov")
    assert Path("builds/all.lcov").read_text() == first


def test_standard_output_is_not_the_file_that_is_named_with_a_dash(parcels):
    expected = parcels.coverage(".", "--lcov=-").out
    os.rename("builds/clang-14/local.profraw", "-")
    assert parcels.coverage(".", "--lcov=-").out == expected


def test_strays_are_named(parcels):
    done = parcels.coverage(
        "builds/clang-14", "builds/clang-22/quote", "builds/rust-1.95.0/short-number.profraw"
    )
    assert "builds/clang-22/quote: the binary never ran" in done.err
    assert "short-number.profraw: the profile matches no binary" in done.err
    assert "clang-14" not in done.err


def test_missing_and_short_sources_are_named_and_still_counted(parcels):
    expected = parcels.json()["totals"]
    os.remove("rates/bounds.h")
    parcels.write("tracking/main.rs", "fn main() {}\n")
    done = parcels.coverage("--html=out")
    assert "rates/bounds.h: the source file is missing" in done.err
    assert (
        "tracking/main.rs: the source file is shorter than its mapping: it has 1 line," in done.err
    )
    assert 'id="L16"' in Path("out/coverage/rates/bounds.h.html").read_text()
    assert parcels.json()["totals"] == expected


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (["builds/clang-14/quote"], "found no profile"),
        (["builds/clang-14/local.profraw"], "found no binary with a coverage mapping"),
        (["rates"], "found no binary with a coverage mapping"),
        (["absent"], "absent: No such file"),
    ],
)
def test_finding_too_little_is_an_error(parcels, inputs, message):
    assert message in parcels.coverage(*inputs, "--lcov=out.lcov", status=1).err
    assert not Path("out.lcov").exists()


def test_empty_and_damaged_files_are_counted_and_can_fail_the_job(parcels):
    expected = parcels.json()["totals"]
    parcels.write("builds/killed.profraw", "")
    parcels.write("builds/cut.profraw", Path("builds/clang-14/local.profraw").read_bytes()[:300])
    parcels.write("builds/cut.info", "SF:rates/price.cpp\nDA:16,1\n")
    done = parcels.coverage("--max-skipped=3")
    killed = Path("builds/killed.profraw")
    assert f"merged 6 of 9 inputs; left out 1 empty ({killed}), 2 damaged (" in done.err
    assert parcels.json()["totals"] == expected
    for strict in ("--max-skipped=2", "--max-skipped=30%", "--failure-mode=any"):
        parcels.coverage(strict, "--html=out", status=1)
    assert not Path("out").exists()
    parcels.coverage("--max-skipped=0", "--exclude=cut.*", "--exclude=killed*")


def test_a_damaged_archive_adds_nothing(parcels):
    with tarfile.open("shard.tar.gz", "w:gz") as archive:
        archive.add("builds/clang-19")
    parcels.write("shard.tar.gz", Path("shard.tar.gz").read_bytes()[:-8] + bytes(8))
    assert "1 damaged (shard.tar.gz)" in parcels.coverage("builds/clang-14", "shard.tar.gz").err
    assert parcels.files("builds/clang-14", "shard.tar.gz") == parcels.files("builds/clang-14")


def test_select_takes_profiles_by_label(parcels):
    parcels.label("builds/clang-14/local.profraw", "suite=smoke")
    assert "5 not selected" in parcels.coverage("--select=suite=smoke").err
    assert parcels.files("--select=suite=smoke")["rates/price.cpp"]["functions"][1]["count"] == 598


LCOV_2 = """\
# a comment
TN:unit
SF:a.cpp
VER:abc
FNL:0,1,3
FNA:0,2,_Z1fIiEvT_
FNA:0,0,_Z1fIlEvT_
FN:5,9,a.cpp:_ZL1gii
FNDA:1,a.cpp:_ZL1gii
BRDA:2,e0,f(a, b) == True,3
BRDA:2,e0,f(a, b) == False,-
MCDC:2,1,t,1,0,a
DA:2,3,checksum
DA:1,2
DA:2,1
LF:99
end_of_record
"""


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"), str.rstrip],
    ids=["clean", "windows", "unended"],
)
def test_lcov_of_other_tools(project, saved):
    project.write("a.info", saved(LCOV_2))
    [file] = project.json("a.info", "--by-test")["files"]
    assert file["lines"] == [[1, 2], [2, 4]]
    assert file["functions"] == [
        {"name": "void f<int>(int)", "line": 1, "count": 2},
        {"name": "g(int, int)", "line": 5, "count": 1},
    ]
    assert [count for *_, count in file["branches"]] == [3, 0]
    assert file["tests"] == {"unit": [1, 2]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SF:a.c\nDA:1,x\nend_of_record\n", "not a whole number (line 2)"),
        ("SF:a.c\nDA:1\nend_of_record\n", "not a whole number (line 2)"),
        ("SF:a.c\nDA:5000000000,1\nend_of_record\n", "a line number is too large (line 2)"),
        ("SF:a.c\nBRDA:1,0,1\nend_of_record\n", "needs four fields (line 2)"),
        ("SF:a.c\nFN:f\nend_of_record\n", "a bad FN entry (line 2)"),
        ("SF:a.c\nDA:1,1\nSF:b.c\nend_of_record\n", "has no end_of_record (line 3)"),
        ("TN:\nDA:1,1\nend_of_record\n", "no SF entry"),
        ("SF:a.c\nDB:1,1\nend_of_record\n", "unknown entry 'DB' (line 2)"),
        ("SF:a.c\nDA:1,1\n", "cut short"),
        ("TN:\rSF:a.c\rDA:1,1\rend_of_record\r", "CR alone, not in LF or CRLF (line 1)"),
        ("SF:a.c\r\nend_of_record\rSF:b.c\r", "CR alone, not in LF or CRLF (line 2)"),
    ],
)
def test_bad_lcov_is_refused_with_its_place(project, text, message):
    project.write("bad.info", text)
    done = project.coverage("bad.info", status=1)
    assert done.err.startswith("error: bad.info: ")
    assert message in done.err


def test_lcov_counts_neither_wrap_nor_go_below_zero(project):
    project.write("a.info", lcov_record("a.c", {1: 2**64 - 1, 2: -1}) * 40)
    assert "40 negative counts taken as 0" in project.coverage("a.info").err
    assert project.files("a.info")["a.c"]["lines"] == [[1, 2**64 - 1], [2, 0]]


def test_branches_of_lcov_files_add_up_only_where_they_are_equally_many(project):
    def sides(line, *counts):
        return [f"BRDA:{line},0,{side},{count}" for side, count in enumerate(counts)]

    project.write("a.info", lcov_record("a.c", {1: 1}, *sides(1, 1, 0), *sides(2, 1, 1)))
    project.write(
        "b.info", lcov_record("a.c", {1: 1}, *sides(1, 0, 2), *sides(2, 0, 0, 3), *sides(3, 4))
    )
    for order in (("a.info", "b.info"), ("b.info", "a.info")):
        found = [(line, count) for line, *_, count in project.files(*order)["a.c"]["branches"]]
        assert found == [(1, 1), (1, 2), (2, 0), (2, 0), (2, 3), (3, 4)]


PATHS = ["a.c", "src/b.c", "src/gen/c.pb.cc", "src/tests/d.c", "tests/e.c", "/usr/include/f.h"]


@pytest.mark.parametrize(
    ("options", "letters"),
    [
        ([], "abcde"),
        (["--omit=tests"], "abc"),
        (["--omit=./tests/"], "abcd"),
        (["--omit=*/tests/*"], "abc"),
        (["--omit=*.pb.cc", "--omit=a.?"], "bde"),
        (["--sources=src"], "bcd"),
        (["--sources=src/**/*.c"], "bd"),
        (["--sources=*.[ch]", "--omit=src/tests"], "abe"),
        (["--sources=.", "--sources=/usr/*"], "fabcde"),
    ],
)
def test_globs(project, options, letters):
    project.write("all.info", "".join(lcov_record(path, {1: 1}) for path in PATHS))
    assert "".join(Path(path).name[0] for path in project.files("all.info", *options)) == letters


def test_a_pattern_that_matches_nothing_is_a_warning(parcels):
    done = parcels.coverage("--omit=vendor", "--map-path=/ci/*/parcels=.", "--map-path=/x=.")
    assert "--omit 'vendor' matches no source" in done.err
    assert "--map-path '/x' matches no source" in done.err
    assert "/ci/" not in done.err


def test_shards_from_other_folders_and_from_windows_unite(project):
    project.write("src/a.c", "1\n2\n3\n")
    recorded = (
        "C:\\Agents\\7\\app\\src\\a.c",
        "/builds/x/y/app/lib/../src/a.c",
        "/proc/self/cwd/src/a.c",
    )
    project.write(
        "all.info", "".join(lcov_record(path, {at: 1}) for at, path in enumerate(recorded, 1))
    )
    done = project.coverage("all.info")
    assert "1 source in /builds/x/y/app left out" in done.err
    assert "--map-path '/builds/x/y/app=.'" in done.err
    files = project.files("all.info", "--map-path=c:\\agents\\*\\app=.", "--map-path=*/app/src=src")
    assert {path: file["lines"] for path, file in files.items()} == {
        "src/a.c": [[1, 1], [2, 1], [3, 1]]
    }


def test_nothing_under_the_root_is_an_error_that_suggests_a_map(parcels):
    os.remove("profdata.toml")
    done = parcels.coverage("builds/clang-14", status=1)
    assert "--map-path '/ci/clang-14/parcels=.'" in done.err
    assert "no source with coverage is left under the root" in done.err


@posix_only("symbolic links")
def test_the_root_is_the_git_top_level_also_through_a_link(project, monkeypatch):
    project.write(".git/HEAD", "")
    project.write("src/a.c", "\n")
    link = project.folder.with_name("link")
    link.symlink_to(project.folder)
    project.write("src/a.info", lcov_record(link / "src/a.c", {1: 1}))
    monkeypatch.chdir("src")
    assert [*project.files("a.info")] == ["src/a.c"]
    assert [*project.files("a.info", "--root=.")] == ["a.c"]


def test_the_configuration_holds_from_any_folder_and_yields_to_the_command_line(
    parcels, monkeypatch
):
    parcels.write(".git/HEAD", "")
    with open("profdata.toml", "a") as file:
        file.write('fail-under = 99.5\nby_test = true\nlcov = "all.lcov"\n')
    monkeypatch.chdir("rates")
    report = parcels.json(status=2)
    assert [file["path"] for file in report["files"]] == ALL_SOURCES
    assert "TN:express" in (parcels.folder / "all.lcov").read_text()
    files = parcels.files("--fail-under=1", "--omit=rates", "--by-test=false")
    assert [*files] == ["tests/quote.cpp", *ALL_SOURCES[3:]]
    assert tally(files["tests/quote.cpp"]["totals"], "functions") == (1, 1)
    assert files["tests/quote.cpp"]["tests"] == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fail-undr = 3", "unknown option 'fail-undr'; did you mean 'fail-under'?"),
        ("fail-under = 300", "is not a percentage"),
        ("quiet = 'yes'", "'quiet' must be true or false"),
        ("html = ['a']", "'html' must be a string or a number"),
        ("omit = [", "(at end of document)"),
    ],
)
def test_a_bad_configuration_is_refused(project, text, message):
    project.write("other.toml", text)
    done = project.coverage("--config=other.toml", status=1)
    assert done.err.startswith("error: other.toml: ")
    assert message in done.err


def test_runs_of_several_programs_count_in_any_order(parcels):
    """They are regrouped by program, and each group is added up as a whole."""
    runs = sorted(Path("builds").rglob("*.profraw"))
    programs = [path for path in Path("builds").rglob("*") if path.is_file() and path not in runs]
    once = parcels.json(*programs, *runs)
    for copy in range(7):
        for number, run in enumerate(runs):
            parcels.write(f"copies/{copy}-{number}.profraw", run.read_bytes())
    for threads in (1, 2):
        found = parcels.json(*programs, "copies", f"-j={threads}")
        assert found["totals"] == once["totals"]
        for file, alone in zip(found["files"], once["files"], strict=True):
            assert file["lines"] == [[line, 7 * count] for line, count in alone["lines"]]


def test_each_of_several_alike_runs_without_a_binary_is_named(parcels):
    stray = (BUILDS / "control-clang-22/run-1.profraw").read_bytes()
    names = [f"stray/{name}.profraw" for name in "abc"]
    for name in names:
        parcels.write(name, stray)
    said = parcels.coverage("builds", "stray", "-j=1").err.replace(os.sep, "/")
    assert re.findall(r"warning: (\S+): the profile matches no binary", said) == names


def test_sources_that_were_read_early_give_the_same_report(parcels, monkeypatch):
    marked = Path("rates/zones.cpp")
    marked.write_bytes(b"// LCOV_EXCL_START\n" + marked.read_bytes() + b"// LCOV_EXCL_STOP\n")
    Path("rates/bounds.h").write_text("short\n")
    Path("tracking/number.rs").unlink()
    parcels.write("builds/gcc.info", lcov_record("rates/price.cpp", {1: 1}))
    late = parcels.coverage("-j=1"), parcels.json("-j=1")
    assert "source-too-short" in late[0].err and "source-missing" in late[0].err

    def read_at_once(sources, goes_on):
        prepare(sources, lambda: True)()

    prepare = Sources.preparation
    monkeypatch.setattr(thresholds, "SOURCES_READ_EARLY", -1)
    monkeypatch.setattr(Sources, "preparation", read_at_once)
    assert (parcels.coverage("-j=2"), parcels.json("-j=2")) == late


@pytest.mark.parametrize("threads", [1, 2])
def test_damaged_runs_are_named_in_the_order_of_the_inputs(threads, parcels):
    """They are read in another order, since the first and the last look alike."""
    one, other = (run.read_bytes() for run in sorted(Path("builds").rglob("*.profraw"))[::5])
    names = [f"cut/{number}.profraw" for number in range(4)]
    for name, content in zip(names, [one[:200], other[:201], other[:202], one[:200]], strict=True):
        parcels.write(name, content)
    said = parcels.coverage("builds", "cut", f"-j={threads}").err.replace(os.sep, "/")
    assert re.findall(r"cut/\d.profraw", said) == [*names, *names[:3]]
