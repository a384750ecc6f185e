"""The outputs and gates of `profdata coverage`, and the programs that read them."""

import json
import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest

import profdata
from profdata._coverage.project.terminal import Screen, table_text
from profdata._pipeline.project import ProjectOptions, make_report
from support import PROFDATA, ROOT, posix_only, require, run, tool
from support.parcels import PARCELS
from support.reports import lcov_record, summed_lines, tally

TABLE = """\
File                      Lines  Functions     Branches      Regions      MC/DC  Missing
----------------------------------------------------------------------------------------
rates/bounds.h       100% 11/11   100% 1/1   100%   4/4   100%   7/7      -
rates/price.cpp     72.7% 16/22  66.7% 2/3  73.7% 14/19  79.3% 23/29  66.7% 2/3  16, 27-31
rates/zones.cpp     87.5%   7/8   100% 1/1  70.0%  7/10  92.9% 13/14     0% 0/2  8
tracking/main.rs     100%   6/6   100% 1/1      -         100% 14/14      -
tracking/number.rs  90.9% 10/11  66.7% 2/3      -        86.7% 26/30      -      9
----------------------------------------------------------------------------------------
Total               86.2% 50/58  77.8% 7/9  75.8% 25/33  88.3% 83/94  40.0% 2/5
"""
GIT = shutil.which("git")


def git(*arguments):
    require(GIT, "git")
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)


def commit_as_origin_main():
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")
    git("update-ref", "refs/remotes/origin/main", "HEAD")


def touch_lines(path, *numbers):
    """Change lines without moving any."""
    lines = Path(path).read_text().splitlines()
    for number in numbers:
        lines[number - 1] += " // changed"
    Path(path).write_text("\n".join(lines) + "\n")


def test_the_table(parcels):
    assert parcels.coverage().out == TABLE
    assert parcels.coverage("--quiet").out == ""


def test_a_narrow_terminal_gets_fewer_ranges_and_no_control_characters(project):
    project.write("a.info", lcov_record("\x1b[2J値.c", {line: line % 2 for line in range(1, 99)}))
    report = make_report(["a.info"], ProjectOptions(), lambda warning: None)
    assert (
        table_text(report, Screen(40)).splitlines()[2] == "\\x1b[2J値.c  50.0%  2, 4, 6, 8 +45 more"
    )


@pytest.mark.parametrize(("covered", "shown"), [(9999, "99.9%"), (1, "0.1%")])
def test_a_percentage_is_never_rounded_to_all_or_nothing(project, covered, shown):
    project.write("a.info", lcov_record("a.c", {at: int(at <= covered) for at in range(1, 10_001)}))
    assert project.coverage("a.info").out.splitlines()[-1].split()[1] == shown


@pytest.mark.parametrize("options", [[], ["--by-test"]])
def test_genhtml_agrees(parcels, options):
    require(shutil.which("genhtml"), "lcov")
    totals = parcels.json("--lcov=all.lcov", *options)["totals"]
    done = run("genhtml", "--branch-coverage", "--no-source", "all.lcov", "-o", "theirs")
    assert done.stderr.count(b"WARNING") == done.stderr.count(
        b"invalid characters removed from testname"
    )
    for measure in ("lines", "functions", "branches"):
        assert "({} of {} {})".format(*tally(totals, measure), measure) in done.stdout.decode()


def test_genhtml_tells_overloads_apart_and_we_read_their_names_back(project):
    require(shutil.which("genhtml"), "lcov")
    names = ("FN:1,_Z1fii", "FN:2,_Z1fic", "FN:2,_Z1fil", "FNDA:1,_Z1fic")
    project.write("a.cpp", "{\n{\n")
    project.write("a.info", lcov_record("a.cpp", {1: 0, 2: 1}, *names))
    files = project.files("a.info", "--lcov=ours.info")
    assert b"(1 of 3 functions)" in run("genhtml", "ours.info", "-o", "theirs").stdout
    assert project.files("ours.info") == files


def test_diff_cover_agrees_on_lcov_and_cobertura(parcels):
    require(find_spec("diff_cover"), "diff-cover")
    commit_as_origin_main()
    touch_lines("rates/price.cpp", 4, 13, 16, 28)
    touch_lines("tracking/number.rs", 4, 9)
    ours = parcels.json("--changed=origin/main", "--lcov=all.lcov", "--cobertura=all.xml")[
        "changed"
    ]
    missing = {file["path"]: file["missing_lines"] for file in ours["files"]}
    assert missing == {"rates/price.cpp": [16, 28], "tracking/number.rs": [9]}
    for report in ("all.lcov", "all.xml"):
        run(sys.executable, "-m", "diff_cover.diff_cover_tool", report, "--format=json:theirs.json")
        theirs = json.loads(Path("theirs.json").read_text())
        assert (theirs["total_num_lines"], ours["total"], ours["covered"]) == (5, 5, 2)
        assert {
            path: each["violation_lines"] for path, each in theirs["src_stats"].items()
        } == missing


RATES = {"line-rate", "branch-rate", "complexity"}
SUMS = {f"{things}-{which}" for things in ("lines", "branches") for which in ("covered", "valid")}
# What coverage-04.dtd says of each element: its children, and its required and other attributes.
COBERTURA = {
    "coverage": ("(sources )?packages ", RATES | SUMS | {"version", "timestamp"}, set()),
    "sources": ("(source )*", set(), set()),
    "source": ("", set(), set()),
    "packages": ("(package )*", set(), set()),
    "package": ("classes ", RATES | {"name"}, set()),
    "classes": ("(class )*", set(), set()),
    "class": ("methods lines ", RATES | {"name", "filename"}, set()),
    "methods": ("(method )*", set(), set()),
    "method": ("lines ", RATES | {"name", "signature"}, set()),
    "lines": ("(line )*", set(), set()),
    "line": ("(conditions )*", {"number", "hits"}, {"branch", "condition-coverage"}),
}


def test_cobertura_follows_its_dtd_and_has_the_same_figures(parcels):
    parcels.write("builds/odd.info", lcov_record('a"&<\x01\ufffe.c', {1: 1}, "FN:1,<&\x02"))
    report = parcels.json("--cobertura=all.xml")
    root = ElementTree.parse("all.xml").getroot()
    for element in root.iter():
        children, required, optional = COBERTURA[element.tag]
        assert re.fullmatch(children, "".join(f"{child.tag} " for child in element))
        assert required <= element.attrib.keys() <= required | optional
    for measure in ("lines", "branches"):
        found = (int(root.get(f"{measure}-covered")), int(root.get(f"{measure}-valid")))
        assert found == tally(report["totals"], measure)
    shares = [
        re.findall(r"\d+", line.get("condition-coverage", "0 0 0")) for line in root.iter("line")
    ]
    assert tuple(sum(int(each[at]) for each in shares) for at in (1, 2)) == found
    price = root.find(".//class[@filename='rates/price.cpp']")
    assert price.find("methods/method").get("name") == "billed_grams(Parcel const&)"
    assert price.find("lines/line[@number='21']").get("condition-coverage") == "83% (5/6)"


def test_the_docs_name_every_member_of_the_json(parcels):
    parcels.write("change.patch", PATCH)
    report = parcels.json("--changed=change.patch", "--fail-under=1")
    members = set(re.findall(r'"(\w+)": ', json.dumps(report)))
    page = (ROOT / "docs/coverage-formats.md").read_text()
    assert [name for name in members if f"`{name}`" not in page] == []


def test_markdown_leads_with_what_a_reviewer_needs_and_keeps_names_as_text(parcels):
    parcels.write("change.patch", PATCH)
    parcels.write("builds/odd.info", lcov_record("a|<b>*@c_d.c", {1: 0}))
    options = ("--markdown=-", "--changed=change.patch", "--fail-under-changed=60")
    text = parcels.coverage(*options, status=2).out
    assert text.startswith("## Parcels: 84.7% of lines\n\n- **Failed:** coverage of changed lines")
    assert "| rates/price.cpp | 50.0% (1/2) | 16 |\n" in text
    assert "| a&#124;&#60;b&#62;&#42;&#64;c_d.c | 0% (0/1) |" in text


def test_outputs_get_their_folders(parcels):
    parcels.coverage("--html=out", "--lcov=out/all.lcov", "--markdown=new/folder/summary.md")
    assert Path("out/all.lcov").read_text().startswith("TN:")
    assert Path("new/folder/summary.md").read_text().startswith("## Parcels")


def test_markdown_fits_in_a_comment(project):
    project.write("a.info", "".join(lcov_record(f"file-{at}.c", {1: 0}) for at in range(1500)))
    text = project.coverage("a.info", "--markdown=-", "--fail-under-file=1", status=2).out
    assert len(text) < 65_536
    assert re.search(r"And [\d,]+ more files", text)


@pytest.mark.parametrize(
    ("option", "passing", "failing", "reason"),
    [
        ("fail-under", 86.2, 86.21, "line coverage is 86.20% (50 of 58 lines)"),
        ("fail-under-functions", 77, 78, "function coverage is 77.77% (7 of 9 functions)"),
        ("fail-under-branches", 75, 76, "branch coverage is 75.75% (25 of 33 branches)"),
        ("fail-under-regions", 88, 89, "region coverage is 88.29% (83 of 94 regions)"),
        ("fail-under-mcdc", 40, 41, "MC/DC coverage is 40.00% (2 of 5 MC/DC conditions)"),
        ("fail-under-file", 72, 73, "line coverage of rates/price.cpp is 72.72% (16 of 22 lines)"),
    ],
)
def test_gates(parcels, option, passing, failing, reason):
    assert "failed" not in parcels.coverage(f"--{option}={passing}").err
    done = parcels.coverage(f"--{option}={failing}", "--lcov=all.lcov", status=2)
    assert done.err.splitlines()[-1].startswith(f"failed: {reason}")
    assert done.err.endswith(f"below --{option}={failing}\n")
    assert done.out == TABLE
    assert Path("all.lcov").exists()


def test_a_gate_is_met_exactly_and_not_by_having_nothing_to_measure(project):
    project.write("a.info", lcov_record("a.c", {at: int(at <= 7) for at in range(1, 101)}))
    project.coverage("a.info", "--fail-under=7")
    assert (
        "has no MC/DC conditions" in project.coverage("a.info", "--fail-under-mcdc=1", status=2).err
    )


PATCH = """\
--- a/rates/price.cpp
+++ b/rates/price.cpp
@@ -14,3 +14,3 @@
-// before
+
-  if (zone == Zone::abroad) {
+  if (zone == Zone::overseas) {
-    cents *= 2;
+    cents *= 3;
--- a/README
+++ b/README
@@ -0,0 +1 @@
+Hello
"""


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: re.sub(" [ab]/", " ", text),
    ],
    ids=["clean", "windows", "without-prefix"],
)
def test_changed_lines_of_a_patch(parcels, saved):
    parcels.write("change.patch", saved(PATCH))
    done = parcels.coverage("--changed=change.patch", "--fail-under-changed=51", status=2)
    assert re.search(r"^rates/price.cpp +50.0% 1/2  16$", done.out, re.M)
    assert "coverage of changed lines is 50.00% (1 of 2 lines)" in done.err


@posix_only("quotes in a file's name")
def test_changed_lines_are_those_since_the_merge_base_whatever_git_is_set_to(project):
    name = 'sub/prix "値".c'
    project.write(name, "a\nb\nc\n")
    project.write("a.info", lcov_record(project.folder / name, {1: 0, 2: 0, 3: 1}))
    commit_as_origin_main()
    git("config", "diff.noprefix", "true")
    git("config", "color.ui", "always")
    git("checkout", "-qb", "ahead")
    touch_lines(name, 1)
    git("commit", "-qam", "Go on")
    git("checkout", "-q", "-")
    done = project.coverage("a.info", "--changed=ahead", "--fail-under-changed=100")
    assert done.out.endswith("No changed line has code.\n")
    touch_lines(name, 2, 3)
    [file] = project.json("a.info", "--changed=ahead", "--root=sub")["changed"]["files"]
    assert (file["path"], file["total"], file["missing_lines"]) == ('prix "値".c', 2, [2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--changed=origin/main"], "is not in a git work tree" if GIT else "git cannot be run"),
        (["--changed=rates/price.h"], "rates/price.h: not a unified diff"),
        (["--fail-under-changed=1"], "needs --changed"),
        (["--lcov=-", "--json=-"], "two outputs would go to standard output"),
        (["--who=absent.c:1"], "is not a source of the report"),
        (["--who=price.cpp"], "is not FILE:LINE"),
        (["--map-path=/ci"], "is not FROM=TO"),
    ],
)
def test_options_that_cannot_work(parcels, options, message):
    assert message in parcels.coverage(*options, status=1).err


def test_who_ran_a_line(parcels):
    assert parcels.coverage("--who=rates/price.cpp:18").out == "express\nnational\n"
    assert parcels.coverage("--who=number.rs:4").out == "short-number\n"
    assert parcels.coverage("--who=price.cpp:16").out == ""
    assert "the line has no code" in parcels.coverage("--who=price.cpp:1").err
    parcels.label("builds/clang-22/express.profraw", "test=Rates.Express")
    by_folder = parcels.coverage("--who=price.cpp:18", "--test-name=folder")
    assert by_folder.out == "Rates.Express\nclang-19\n"


def test_lcov_carries_each_tests_own_counts_and_keeps_the_totals(parcels):
    text = parcels.coverage("--by-test", "--lcov=-").out
    assert summed_lines(text) == summed_lines(parcels.coverage("--lcov=-").out)
    own = "".join(re.findall(r"^TN:national\n.*?end_of_record\n", text, re.M | re.S))
    alone = parcels.coverage(
        "builds/clang-19/quote", "builds/clang-19/national.profraw", "--lcov=-"
    )
    ran = {
        path: {line: count for line, count in lines.items() if count}
        for path, lines in summed_lines(alone.out).items()
    }
    assert summed_lines(own) == ran
    parcels.write("all.lcov", text)
    assert parcels.coverage("all.lcov", "--who=price.cpp:18").out == "express\nnational\n"


def test_a_thousand_tests_make_a_small_page(parcels):
    os.mkdir("many")
    for number in range(1000):
        shutil.copy(
            f"builds/clang-19/{('fragile', 'national')[number % 2]}.profraw", f"many/t{number}"
        )
    done = parcels.coverage("builds/clang-19/quote", "many", "--who=price.cpp:18", "--html=out")
    assert sorted(done.out.split()) == sorted(f"t{number}" for number in range(1, 1000, 2))
    assert Path("out/coverage/rates/price.cpp.html").stat().st_size < 40_000


def test_python_gives_the_same_figures(parcels):
    parcels.write("change.patch", PATCH)
    expected = parcels.json("--changed=change.patch")
    options = {"map_path": {"/ci/*/parcels": Path()}, "omit": ["tests"], "changed": "change.patch"}
    report = profdata.coverage([Path("builds")], by_test=True, **options)
    assert (report.root, report.changed) == (expected["root"], (1, 2))
    for ours, theirs in zip(
        (report, *report.files.values()), (expected, *expected["files"]), strict=True
    ):
        assert {
            name: {**each._asdict(), "percent": each.percent}
            for name, each in ours.totals._asdict().items()
        } == theirs["totals"]
    price = report.files["rates/price.cpp"]
    assert (price.missing_lines, price.changed_lines) == ([16, 27, 28, 29, 30, 31], [15, 16])
    assert (price.lines[18], price.branches[15]) == (1196, (0, 2392))
    assert price.functions[-1] == ("refund(int, int)", 27, 0)
    assert price.who(22) == ["express"]
    with pytest.raises(ValueError, match="by_test"):
        profdata.coverage(["builds"], **options).files["rates/price.cpp"].who(22)
    with pytest.raises(TypeError):
        profdata.coverage("builds")
    with pytest.raises(profdata.ProfileError, match="no source with coverage"):
        profdata.coverage(["builds"], on_warning=lambda warning: None)


def test_the_commands_of_the_guide(project):
    shutil.copytree(
        PARCELS, ".", ignore=shutil.ignore_patterns("builds", "*.toml"), dirs_exist_ok=True
    )
    commit_as_origin_main()
    touch_lines("rates/price.cpp", 13)
    programs = (tool("clang", 22, "clang"), tool("rust", "1.95.0", "rustc"), PROFDATA)
    path = os.pathsep.join([*(str(each.parent) for each in programs), os.environ["PATH"]])
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/coverage.md").read_text(), re.S)
    done = run("bash", "-ec", "".join(blocks), env={"PATH": path})
    assert b"warning" not in done.stderr
    assert b"\nexpress\n" in done.stdout
    assert "### Changed lines: 100% (1/1)" in Path("summary.md").read_text()
    first, *_, sharded = re.findall(rb"^Total +(\S+ +\S+ +\S+ +\S+)", done.stdout, re.M)
    assert first.split() == sharded.split()


@posix_only("the shell")
def test_the_demo_ends_with_the_report():
    path = os.pathsep.join([str(PROFDATA.parent), os.environ["PATH"]])
    done = run(ROOT / "scripts" / "demo", env={"PATH": path})
    assert (
        f"express\nnational\n\n$ profdata coverage --by-test --html {ROOT}" in done.stdout.decode()
    )
    assert TABLE in done.stdout.decode()
