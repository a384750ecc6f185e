"""How `overlap --function` finds functions."""

import json

import pytest

from profdata._cli.main import main
from support.instr import record

NAMES = ("_ZN4shop3buyEi", "main")
PROFILES = {
    "instr": "".join(record(name, 1, [5, 2]) for name in NAMES),
    "sample": "".join(f"{name}:5:1\n 1: 5\n" for name in NAMES),
}


@pytest.fixture(params=PROFILES)
def overlap(request, merge, capsys):
    path = str(merge.file("profile", PROFILES[request.param]))

    def run(*options):
        assert main(["overlap", path, path, *options]) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("text", ["3buy", "shop::buy", "buy(int)"])
def test_a_name_is_tried_as_stored_and_then_demangled(overlap, text):
    listing, messages = overlap(f"--function={text}", "--json")
    assert ([each["name"] for each in json.loads(listing)["functions"]], messages) == (
        [NAMES[0]],
        "",
    )
    assert NAMES[0] in overlap(f"--function={text}").out


@pytest.mark.parametrize("form", [(), ("--json",)], ids=str)
def test_a_name_that_matches_nothing_is_a_warning(overlap, form):
    assert "no function's name contains 'sell' [no-match]" in overlap("--function=sell", *form).err
