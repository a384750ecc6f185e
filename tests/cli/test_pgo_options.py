"""`--names-from`, `--for-compiler`, `overlap --json`, and the note on a missing first stage."""

import json

import pytest

import profdata
from support import posix_only
from support.exports import Commands
from support.generated import context_samples, counted_functions, nested_samples
from support.instr import INSTR

NAMES = [f"f{number}" for number in range(8)]
NAMED = "main:9:1\n 1: 5 _Z1fi:5\n 2: inner:4\n  1: 4\n"


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


@pytest.mark.parametrize("make", [nested_samples, context_samples])
def test_every_command_restores_names(make, do, capsys):
    named = do.merged(make(1, NAMES))
    hashed = do.merged(named, "--use-md5")
    option = f"--names-from={do.file(chr(10).join(NAMES))}"
    for command in (["merge", "--text"], ["show"], ["export", "--format=folded"]):
        expected = do.run(*command, named).read_text()
        assert do.run(*command, option, hashed).read_text() == expected
    assert do.changes(hashed, hashed, option) == do.changes(named, named)
    assert capsys.readouterr().err == ""


def test_a_list_as_people_save_it(do):
    listing = do.file("\ufeffmain.cold\r\n\r\n  _Z1fi@@V1 \r\n0010 t __inner\r\n")
    hashed = do.merged(NAMED, "--use-md5")
    assert do.merged(hashed, "--text", f"--names-from={listing}").read_text() == NAMED
    shown = do.run("show", "--function=main", "--demangle", f"--names-from={listing}", hashed)
    assert "f(int):5" in shown.read_text()


def test_a_name_that_is_not_found(do, capsys):
    hashed, option = do.merged(NAMED, "--use-md5"), f"--names-from={do.file('main')}"
    stacks = do.folded(hashed, option)
    (number,) = (stack[1] for stack in stacks if len(stack) == 2)
    assert (stacks["main",], number.isdigit()) == (5, True)
    assert "no name for 2 of the 3 hashes" in capsys.readouterr().err
    assert do.diff_json(hashed, NAMED, option)["similarity"] == 1
    assert not do.run("merge", option, hashed, status=1).exists()
    assert (
        f" 2: md5_{number}:4\n" in do.merged(hashed, option, "--text", "--allow-loss").read_text()
    )


@pytest.mark.parametrize("profile", [NAMED, "f\n1\n1\n1\n"])
@pytest.mark.parametrize("command", ["merge", "show"])
def test_names_from_is_idle_on_a_profile_with_names(command, profile, do, capsys):
    do.run(command, f"--names-from={do.file('main')}", do.file(profile))
    assert capsys.readouterr().err.count("--names-from has no effect") == 1


@posix_only("the shell")
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'Ubuntu clang version 16.0.6 (15)'", None),
        ("echo 'Apple clang version 16.0.0 (clang-1600.0.26.4)'", "Apple's clang"),
        ("echo 'gcc (Debian 12.2.0-14) 12.2.0'", "neither clang nor rustc: it says 'gcc"),
        ("echo 'clang version 99.0.0git'", "'99.0' is not an LLVM release"),
        ("echo broken >&2; exit 3", "status 3: broken"),
    ],
)
def test_what_a_compiler_says(script, cause, merge):
    compiler = merge.file("cc", f"#!/bin/sh\n{script}\n")
    arguments = ("--for-compiler", compiler, INSTR / "text/fe.proftext")
    assert "cannot be run: Permission denied" in merge.error(*arguments)
    compiler.chmod(0o755)
    assert cause in merge.error(*arguments) if cause else merge(*arguments)[8] == 9


def test_a_missing_first_stage_gets_a_note(merge, do):
    second = INSTR / "raw/v10-clang22-cs.profraw"
    merge(second)
    assert merge.messages.startswith("note: this context-sensitive profile lacks its first stage")
    assert "[first-stage-missing]" in do.run("info", merge.output).read_text()
    merge(second, INSTR / "raw/v10-clang22-ir.profraw")
    assert merge.messages == ""


@pytest.mark.parametrize("make", [counted_functions, nested_samples, context_samples])
def test_overlap_as_json(make, do):
    files = do.file(make(1, NAMES)), do.file(make(2, NAMES))
    found = json.loads(do.run("overlap", "--json", *files).read_text())
    expected = profdata.overlap(*files)
    assert found["similarity"] == pytest.approx(expected.similarity, abs=1e-8)
    assert found["test_count"] == sum(each["test_count"] for each in found["functions"])
    for ours, theirs in zip(found["functions"], expected.functions, strict=False):
        assert (ours["name"], ours["status"]) == (theirs.name.strip("[]"), theirs.status)
        assert ours["similarity"] == pytest.approx(theirs.similarity, abs=1e-8)
    some = json.loads(do.run("overlap", "--json", "--function=f3", *files).read_text())["functions"]
    assert len(some) < len(found["functions"])
    assert all("f3" in each["name"] for each in some)
