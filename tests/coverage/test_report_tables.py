"""The loops behind `profdata coverage`, beside plain Python that does the same."""

import json
import os
from collections import Counter
from itertools import groupby
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profdata._coverage.kernels.report_tables import has_marker, missing_ranges
from profdata._coverage.kernels.report_text import JsonRows, json_string, text_of
from profdata._io.read_ahead import read_regular_files
from profdata._native.column import Column
from support.cov import binary_with, counter, mapping, sections_for
from support.reports import tally

BRANCH = 32


@given(st.lists(st.integers(0, 1)))
def test_missing_ranges_are_the_stretches_of_zeros(counts):
    lines = [3 * row + 1 for row in range(len(counts))]
    stretches = groupby(zip(lines, counts, strict=True), lambda row: row[1])
    missed = [[line for line, _ in rows] for count, rows in stretches if not count]
    firsts, lasts = missing_ranges(Column(lines), Column(counts))
    assert list(zip(firsts, lasts, strict=True)) == [(each[0], each[-1]) for each in missed]


@given(st.lists(st.sampled_from([b"LCOV_E", b"X", b"CL_", b"LCOV_EXCL", b"_", b"\0"])))
def test_a_marker_is_found_wherever_it_stands(pieces):
    source = b"".join(pieces)
    assert has_marker(source) == (b"LCOV_EXCL_" in source)


@given(st.text(st.characters(max_codepoint=0x100) | st.sampled_from('"\\\udc80\U0001f600')))
def test_a_json_string_is_what_the_library_writes(text):
    assert json_string(text, json.dumps) == json.dumps(text).encode()


def test_numbers_of_every_length_are_written_in_their_places():
    values = [*range(10_100), *(10**power + step for power in range(20) for step in (-1, 0))]
    values.append(2**64 - 1)
    rows = JsonRows([Column(values), Column(reversed(values))])
    text = text_of([b"[", rows, JsonRows([Column()]), memoryview(b"]")])
    assert json.loads(bytes(text)) == list(map(list, zip(values, reversed(values), strict=True)))


@pytest.mark.skipif(os.name == "nt", reason="Windows reads every source in the usual way")
def test_only_regular_files_are_read_together(tmp_path):
    (tmp_path / "a.c").write_bytes(b"int a;")
    os.mkfifo(tmp_path / "pipe")
    paths = [str(tmp_path / name) for name in ("pipe", "a.c", "missing", ".", "a\0c", "a.c")]
    assert read_regular_files(paths) == [None, b"int a;", None, None, None, b"int a;"]


def report_on(project, functions, counts):
    """Every function of the mapping has these counters."""
    path = bytes(project.write("a.c", "\n" * 2000))
    project.write("binary", binary_with(sections_for(functions, path)))
    lines = [line for name in functions for line in (name.decode(), 1, len(counts), *counts)]
    project.write("a.proftext", "".join(f"{line}\n" for line in lines))
    return project.files("binary", "a.proftext")["a.c"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ends", [2, 400])
def test_branches_that_come_in_any_order_and_repeat_count_once(project, seed, ends):
    """Few different ends keep the rows nearly in order, and many take the other way of sorting."""
    chance, counts = Random(seed), [9, 0, 2, 5]
    functions, expected = {}, Counter()
    layouts = [[chance.randrange(2, 2 + ends) for _ in range(200)] for _ in range(2)]
    for number in range(5):
        regions = [(counter(0), 1, 1, 300, 1)]
        for index, end in enumerate(chance.choice(layouts)):
            true, false = chance.randrange(4), chance.randrange(4)
            regions.append((BRANCH, counter(true), counter(false), index % 100 == 0, 1, 0, end))
            line = 2 + index // 100
            expected.update({(line, 1, line, end, 0): counts[true]})
            expected.update({(line, 1, line, end, 1): counts[false]})
        functions[b"f%d" % number] = mapping(regions)
    file = report_on(project, functions, counts)
    assert file["branches"] == [[*place, count] for place, count in sorted(expected.items())]
    assert [tuple(row) for row in file["regions"]] == [(1, 1, 301, 1, 45)]


def test_regions_in_a_file_id_that_nothing_expands_count(project):
    body, further = [(counter(0), 1, 1, 2, 1)], [(counter(1), 10, 1, 0, 9)]
    file = report_on(project, {b"f": mapping(body, further)}, [3, 0])
    assert tally(file["totals"], "regions") == (1, 2)
