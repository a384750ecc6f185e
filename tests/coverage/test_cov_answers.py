"""Binaries of real compilers, with what llvm-cov says of them."""

import csv
import re
import shlex
from collections import Counter

import pytest

from support.compilers import line_counts
from support.cov import FIXTURES, answers

with (FIXTURES / "cases.tsv").open() as table:
    CASES = {row["case"]: row for row in csv.DictReader(table, delimiter="\t")}
MIXED = [name for name in CASES if name.startswith("mixed-")]


def function_counts(lcov):
    counts = Counter()
    for record in lcov.split("end_of_record"):
        for count, name in re.findall(r"^FNDA:(\d+),(.*)", record, re.M):
            counts[record.split()[0], name] += int(count)
    return dict(counts)


@pytest.mark.parametrize("name", [name for name in CASES if name not in MIXED])
def test_one_build_gives_the_bytes_of_llvm_cov(name, cov):
    found = cov(*shlex.split(CASES[name]["arguments"])).out
    expected = answers()[CASES[name]["answer"]]
    if not CASES[name]["answer"].endswith("-22"):
        # Older releases list the same rows of an lcov record in another order.
        found, expected = sorted(found.splitlines()), sorted(expected.splitlines())
    assert found == expected


@pytest.mark.parametrize("name", ["control-clang-22/json", "shapes-clang-22/json"])
@pytest.mark.parametrize("threads", [1, 3])
def test_json_is_the_same_in_pieces_of_any_size(name, threads, cov, zero_thresholds):
    found = cov(*shlex.split(CASES[name]["arguments"]), "-j", threads).out
    assert found == answers()[CASES[name]["answer"]]


@pytest.mark.parametrize("name", MIXED)
@pytest.mark.parametrize("order", [list, reversed])
def test_several_builds_give_the_sum_of_what_each_alone_gives(name, order, cov):
    command, *words = shlex.split(CASES[name]["arguments"])
    words = [word if word.startswith("-") else f"-object={word}" for word in words]
    found, expected = cov(command, *order(words)), answers()[CASES[name]["answer"]]
    assert line_counts(found.out) == line_counts(expected)
    assert function_counts(found.out) == function_counts(expected)
    assert "mismatched" not in found.err
    if "\nLF:" in expected:
        assert re.findall("^L[FH]:.*", found.out, re.M) == re.findall("^L[FH]:.*", expected, re.M)
