"""Every command and function takes what `merge` takes, and merges it first."""

import shutil
from importlib.util import find_spec

import pytest

import profdata
from profdata._cli.main import main
from support import DATA, require
from support import profdata as command
from support.instr import record

TRACES = ":ir\n:temporal_prof_traces\n1\n1\n1\ng,f,\n"
PROFILES = {
    "instr": [
        TRACES + record("f", 1, [2, 3]) + record("g", 2, [1]),
        ":ir\n" + record("f", 1, [5, 0]),
    ],
    "sample": ["f:9:1\n 1: 9\n", "f:4:1\n 2: 4\ng:1:1\n 1: 1\n"],
}
COMMANDS = [
    ["show", "--all-functions", "--counts"],
    ["show", "--function=f", "--labels"],
    ["export", "--format=csv"],
    ["label"],
]


@pytest.fixture(params=["folder", "zip", "gztar"])
def several(request, merge, family):
    """A folder or an archive of profiles. `merge.output` is their sum."""
    for number, text in enumerate(PROFILES[family]):
        merge.file(f"runs/{number}", text)
    folder = merge.folder / "runs"
    assert main(["label", str(folder / "0"), "kind=test"]) == 0
    merge(folder)
    return (
        folder if request.param == "folder" else shutil.make_archive(folder, request.param, folder)
    )


def printed(capsys, *words):
    assert main(list(map(str, words))) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("family", PROFILES)
def test_reports_are_those_of_the_merged_file(several, merge, capsys):
    for words in COMMANDS:
        # An indexed file lists its functions in the order of its hash table.
        lines = [
            sorted(printed(capsys, *words, each).split("\n")) for each in (several, merge.output)
        ]
        assert lines[0] == lines[1]
    printed(capsys, "diff", "--fail-under=100", several, merge.output)
    assert "100.000%" in printed(capsys, "overlap", merge.output, several)


@pytest.mark.parametrize("family", PROFILES)
def test_the_library_reads_the_merged_profile(several, merge):
    assert profdata.read(several) == profdata.read(merge.output)
    assert [each.name for each in profdata.read(several, functions=["g"]).functions] == ["g"]
    assert profdata.overlap(several, merge.output).similarity == pytest.approx(1)


@pytest.mark.parametrize("family", ["instr"])
def test_order_takes_several_too(several, capsys):
    assert printed(capsys, "order", several).split()[-2:] == profdata.order(several) == ["g", "f"]


def test_an_archive_may_come_through_a_pipe(merge):
    merge.file("runs/a", record("f", 1, [2]))
    merge.file("runs/b", record("f", 1, [3]))
    with open(
        shutil.make_archive(merge.folder / "runs", "gztar", merge.folder / "runs"), "rb"
    ) as tar:
        assert b"Total count: 5" in command("show", "-", stdin=tar.read()).stdout


def test_one_bad_file_fails_the_report(merge, capsys):
    merge.file("runs/a", record("f", 1, [2]))
    cut = (DATA / "instr/raw/v10-clang22-ir.profraw").read_bytes()[:200]
    (merge.folder / "runs/b").write_bytes(cut)
    assert main(["show", str(merge.folder / "runs")]) == 1
    assert "[truncated]" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["show"], ["export", "--format=csv"], ["diff", "runs/a"]])
@pytest.mark.parametrize("folder", ["runs", "local://runs"])
def test_a_report_does_not_replace_a_file_of_its_folder(folder, words, merge, capsys, monkeypatch):
    if "://" in folder:
        require(find_spec("fsspec"), "the 'remote' extra")
    merge.file("runs/a", record("f", 1, [2]))
    inside = merge.file("runs/b", record("f", 1, [3]))
    monkeypatch.chdir(merge.folder)
    assert main([*words, folder, "-o", str(inside)]) == 1
    assert "cannot be the same as the output" in capsys.readouterr().err
    assert inside.read_text() == record("f", 1, [3])


@pytest.mark.parametrize(("name", "warns"), [("f", False), ("g", True)])
def test_show_warns_of_a_name_that_no_function_has(name, warns, merge, capsys):
    assert main(["show", f"--function={name}", str(merge.file("a", record("f", 1, [2])))]) == 0
    assert ("[no-match]" in capsys.readouterr().err) == warns
