"""Labels as scripts ask for them, and labels that describe only a part of a merge."""

import json

import pytest

from profdata._cli.main import main
from support.instr import record


@pytest.fixture
def label(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        (tmp_path / name).write_text(record("f", 1, [1]))
    assert main(["label", "a", "os=mac", "os=a=b", "commit=1"]) == 0
    assert main(["label", "b", "commit=1"]) == 0

    def run(*words, status=0):
        assert main(["label", *words]) == status
        return capsys.readouterr()

    return run


def test_get_prints_the_values_alone(label):
    assert label("--get", "os", "a").out == "a=b\nmac\n"
    missing = label("--get", "os", "b", status=1)
    assert (missing.out, "b: there is no label 'os'" in missing.err) == ("", True)
    assert "cannot go with a change" in label("--get", "os", "a", "k=v", status=1).err


def test_json(label):
    assert json.loads(label("--json", "a").out) == {"commit": ["1"], "os": ["a=b", "mac"]}
    assert json.loads(label("--json", "--get=commit", "a").out) == ["1"]
    assert json.loads(label("--json", "c").out) == {}


def test_a_label_of_only_some_inputs_is_a_warning(label, merge):
    merge("a", "b", "c", "-j=3")
    assert "'commit' describes only 2 of 3 inputs; the first without it is c" in merge.messages
    assert "'os' describes only 1 of 3 inputs; the first without it is b" in merge.messages
    for options in (["--label=os=any"], ["--drop-labels"], ["--select=os=mac"]):
        merge("a", "b", *options)
        assert "partial-label" not in merge.messages
