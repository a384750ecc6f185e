"""A family that the product has never heard of, in one module: votes, one `NAME COUNT` a line."""

import json
from collections import Counter
from typing import NamedTuple

import pytest

from profdata._cli.main import main
from profdata._core.origin import Origin
from profdata._labels.block import labelled
from profdata._labels.places import trailer_after
from profdata._pipeline.families import FAMILIES, FamilyRow
from support.instr import record


class Votes(NamedTuple):
    counts: Counter
    labels: dict = {}
    origin: Origin | None = None
    family = "votes"
    kind_names = binary_ids = ()

    @property
    def function_count(self):
        return len(self.counts)

    def with_labels(self, labels):
        return self._replace(labels=labels)


class VoteSum:
    def __init__(self):
        self.counts = Counter()

    def add(self, model, weight, position):
        self.counts.update({name: weight * count for name, count in model.counts.items()})

    def absorb(self, other):
        self.counts.update(other.counts)

    def finish(self, name_of, warn, workers):
        return Votes(self.counts)


class VoteFamily:
    def recognise(self, content):
        return "ballot" if content[:6] == b"VOTES\n" else None

    def decoder(self, context):
        return self

    def decode(self, content, encoding, warn, wanted):
        lines = bytes(content[6:]).partition(b"END\n")[0].decode().splitlines()
        counts = Counter({name: int(count) for name, count in map(str.split, lines)})
        return [Votes(counts, origin=Origin(encoding))]

    def label_place(self, content, encoding):
        return trailer_after(content, bytes(content).index(b"END\n") + 4)

    def encode(self, models, request):
        [model] = models
        lines = "".join(f"{name} {count}\n" for name, count in sorted(model.counts.items()))
        content = memoryview(f"VOTES\n{lines}END\n".encode())
        return labelled(content, "ballot", model.labels, self.label_place, request.target)

    def new_sum(self, context):
        return VoteSum()


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    family = VoteFamily()
    monkeypatch.setitem(FAMILIES, "votes", FamilyRow("voting", lambda: family))


@pytest.mark.parametrize("threads", [1, 3])
def test_it_merges_through_the_command_line(merge, threads):
    merge.file("polls/a", "VOTES\ntea 2\nEND\n")
    merge.file("polls/b", "VOTES\ntea 1\ncoffee 5\nEND\n")
    heavy = merge.file("c", "VOTES\nwater 1\ntea 1\nEND\n")
    merged = merge(f"-j={threads}", merge.folder / "polls", f"--weighted-input=10,{heavy}")
    assert merged == b"VOTES\ncoffee 5\ntea 13\nwater 10\nEND\n"


def test_it_carries_labels_and_shows_in_info(merge, capsys):
    merge("--label=town=Ely", merge.file("a", "VOTES\ntea 2\nEND\n"))
    assert main(["info", "--json", str(merge.output)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["family"], found["functions"], found["labels"]) == ("votes", 1, {"town": ["Ely"]})


def test_it_is_taken_for_no_other_family(merge, capsys):
    votes = merge.file("a", "VOTES\ntea 2\nEND\n")
    assert "is a voting profile" in merge.error(votes, merge.file("b", record("f", 1, [1])))
    assert "this is a voting profile" in merge.error("--sample", votes)
    for command in (["show"], ["export", "--format=csv"], ["diff", votes], ["overlap", votes]):
        assert main([*map(str, command), str(votes)]) == 1
        assert "[wrong-family]" in capsys.readouterr().err
