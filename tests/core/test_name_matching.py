"""A name that matches nothing as it is stored is tried demangled and bare."""

import pytest

import profdata as api
from profdata._cli.main import main
from profdata._core.name_matching import matching
from support.instr import record

NAMES = [b"a.c;f", b"b.c:g", b"g", b"_ZNK1n1hEi", b"c.m:-[A b:]", b"_ZL1kv.__uniq.12"]


@pytest.mark.parametrize(
    ("given", "found"),
    [(b"f", 0), (b"g", 2), (b"n::h(int) const", 3), (b"n::h", 3), (b"-[A b:]", 4), (b"k", 5)],
)
def test_the_rule(given, found):
    assert matching(NAMES, given.__eq__) == {NAMES[found]}


@pytest.fixture(params=["instr", "sample"])
def profile(request, tmp_path):
    text = record("_ZN1n1hEi", 1, [7]) + record("main", 1, [1])
    samples = "_ZN1n1hEi:7:0\n 1: 7\nmain:1:0\n 1: 1\n"
    (tmp_path / "profile").write_text(text if request.param == "instr" else samples)
    return str(tmp_path / "profile")


@pytest.mark.parametrize("words", [["merge", "--text"], ["show"]])
def test_commands_find_a_demangled_name(words, profile, capsys):
    assert main([*words, profile, "--function=n::h"]) == 0
    printed = capsys.readouterr().out
    assert ("_ZN1n1hEi" in printed, "main" in printed) == (True, False)


def test_what_matches_nothing_is_a_warning(profile, merge):
    merge(profile, "--function=absent", "-r", merge.file("map", "old new\n"))
    assert "'absent' matches no function [no-match]" in merge.messages
    assert "remapping file renames nothing" in merge.messages
    merge(profile, "--function=new", "-r", merge.file("map", "main new\n"))
    assert "no-match" not in merge.messages


def test_python_finds_a_demangled_name(profile):
    assert [each.name for each in api.read(profile).find("n::h")] == ["_ZN1n1hEi"]
    assert not api.read(profile).find("n")
