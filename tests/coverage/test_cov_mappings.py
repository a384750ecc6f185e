"""Mappings that are extreme or damaged."""

import json
from random import Random

import pytest

from support.compilers import line_counts
from support.cov import (
    BUILDS,
    binary_with,
    counter,
    difference,
    expansion,
    export_everything,
    mapping,
    model_of,
    numbers,
    sections_for,
    sections_of,
    total,
)

BODY = (counter(0), 1, 1, 2, 2)
BRANCH, DECISION, CONDITION = 32, 40, 48
DEEP = 5_000


@pytest.fixture
def export(cov, tmp_path):
    """Reports on one function with this mapping and these counters."""

    def run(body, counts=(1,), words=("export", "-format=lcov"), name=b"f", status=0, **unit):
        (tmp_path / "binary").write_bytes(binary_with(sections_for({name: body}, **unit)))
        (tmp_path / "text").write_text("\n".join(map(str, ["f", 1, len(counts), *counts, ""])))
        return cov(*words, tmp_path / "binary", f"-instr-profile={tmp_path}/text", status=status)

    return run


def decision(*links, bitmap_index=3):
    """A function with one decision, whose conditions have these ids."""
    conditions = [(CONDITION, counter(0), counter(0), *each, 0, 2, 0, 3) for each in links]
    return mapping([BODY, (DECISION, bitmap_index, len(links), 0, 1, 0, 9), *conditions])


def test_a_negative_difference_is_0_but_not_as_an_operand(export):
    expressions = [(counter(0), counter(1)), (difference(0), counter(2))]
    regions = [(difference(0), 1, 1, 0, 5), (total(1), 1, 1, 0, 5)]
    found = export(mapping(regions, expressions=expressions), [1, 3, 10]).out
    assert line_counts(found) == {"a.c": {1: 0, 2: 8}}


def test_counts_above_32_bits_stay_whole(export):
    body = mapping([BODY, (BRANCH, counter(0), counter(1), 0, 1, 0, 5)])
    assert f"BRDA:1,0,0,{2**40}\nBRDA:1,0,1,0\n" in export(body, [2**40, 0]).out


def test_expressions_can_be_very_deep(export):
    depth = 40 * DEEP
    chain = [(total(index + 1), counter(0)) for index in range(depth)] + [(counter(0), 0)]
    found = export(mapping([(total(0), 1, 1, 0, 5)], expressions=chain), [2]).out
    assert line_counts(found) == {"a.c": {1: 2 * (depth + 1)}}


def test_a_shared_operand_is_evaluated_once(export):
    doubling = [(total(index + 1), total(index + 1)) for index in range(60)] + [(counter(0), 0)]
    found = export(mapping([(total(0), 1, 1, 0, 5)], expressions=doubling)).out
    assert line_counts(found) == {"a.c": {1: 2**60}}


def test_macros_can_be_very_deep(export, tmp_path):
    (tmp_path / "a.c").write_text("use\nmacro\n")
    nested = [[(expansion(depth + 1), 2, 1, 0, 5)] for depth in range(1, DEEP // 4)]
    innermost = [(counter(0), 2, 1, 0, 5), (BRANCH, counter(0), counter(1), 0, 1, 0, 5)]
    body = mapping([(expansion(1), 1, 1, 0, 4)], *nested, innermost)
    assert "BRDA:1,0,0,7\nBRDA:1,0,1,3\n" in export(body, [7, 3]).out
    words = "show", "-show-expansions", f"-path-equivalence=/src,{tmp_path}"
    assert export(body, [7, 3], words).out.count("|macro\n") == DEEP // 4 + 1


def test_a_counter_that_the_profile_lacks_is_a_mismatch(export):
    found = export(mapping([(counter(2**29), 1, 1, 0, 5)]))
    assert (found.out, "1 functions have mismatched data: f in" in found.err) == ("", True)


def test_names_and_paths_stay_text(export):
    name, path = b'a"\\\nend_of_record\xff', b"/src/\n.c"
    rows = export(mapping([BODY]), name=name, path=path).out.splitlines()
    assert (rows[0], rows.count("end_of_record")) == ("SF:/src/\\n.c", 1)
    document = json.loads(export(mapping([BODY]), words=["export"], name=name, path=path).out)
    [function] = document["data"][0]["functions"]
    assert function["name"] == name.decode(errors="replace")
    assert function["filenames"] == [path.decode()]


@pytest.mark.parametrize("folder", ["C:\\ci\\src", "C:/ci/src", "\\\\host\\share", "/ci/src"])
def test_sources_of_another_system_are_shown(folder, export, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "a.c").write_bytes(b"first\nsecond\n")
    path = (folder + ("/lib/a.c" if "/" in folder else "\\lib\\a.c")).encode()
    words = "show", f"-path-equivalence={folder},{tmp_path}"
    assert "7|second" in export(mapping([BODY]), [7], words, path=path).out
    export(mapping([BODY]), [7], (*words, "-format=html", f"-o={tmp_path / 'html'}"), path=path)
    [page] = (tmp_path / "html").rglob("a.c.html")
    assert (page.parent.name, b"second" in page.read_bytes()) == ("lib", True)


def test_a_windows_path_is_absolute_on_every_system(export):
    assert export(mapping([BODY]), path=b"C:\\src\\a.c").out.startswith("SF:C:\\src\\a.c\n")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (numbers(1, 9), "refers to file 9"),
        (numbers(1, 1, 2**40), "reaches past the end"),
        (numbers(1, 1, 0, 2**40), "reaches past the end"),
        (mapping([(total(4), 1, 1, 0, 5)]), "refers to expression 4"),
        (mapping([(total(0), 1, 1, 0, 5)], expressions=[(total(0), 0)]), "depends on itself"),
        (mapping([(expansion(3), 1, 1, 0, 5)]), "expands file id 3"),
        (mapping([BODY], [(expansion(1), 1, 1, 0, 5)]), "contains itself"),
        (mapping([(expansion(1), 1, 1, 0, 5)] * 2, [BODY]), "two regions expand"),
        (mapping([(56, 1, 1, 0, 5)]), "unknown kind 7"),
        (mapping([(counter(0), 1, 9, 0, 5)]), "ends before it starts"),
        (mapping([(counter(0), 2**30, 1, 0, 5)]), "starts on line 1,073,741,824"),
        (mapping([(counter(0), 1, 1, 2**30, 5)]), "has 1,073,741,824 lines"),
        (mapping([(counter(0), 1, 2**33, 0, 5)]), "too large"),
        (decision((1, 2, 0), (2, 1, 0)), "cannot follow"),
        (decision((1, 0, 0), (2, 2, 0)), "circle"),
        (decision((1, 2, 0), (2, 0, 0), bitmap_index=1), "more test vectors than bits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_mapping_is_refused_with_its_place(body, cause, export, tmp_path):
    found = export(body, status=1)
    assert found.out == ""
    assert found.err.startswith(f"error: {tmp_path / 'binary'}: ")
    assert cause in found.err
    assert "(at byte " in found.err or "binary: f: " in found.err


def test_a_newer_version_is_refused(export):
    assert "format version: 8" in export(mapping([BODY]), version=8, status=1).err


@pytest.mark.parametrize(
    "build", ["control-clang-5", "control-clang-22", "decisions-clang-18", "decisions-clang-22"]
)
def test_seeded_damage_is_refused_or_reported(build):
    whole = sections_of(BUILDS / build / "program")
    models = [model_of(BUILDS / build / "run-1.profraw")]
    rng = Random(build)
    accepted = []
    for trial in range(300):
        sections = [bytearray(section) for section in whole]
        damaged = rng.choices(sections, [len(section) for section in sections])[0]
        place = rng.randrange(len(damaged))
        if trial % 10:
            damaged[place] = rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256)])
        else:
            del damaged[place:]
        accepted.append(export_everything([binary_with(sections), binary_with(whole)], models))
    assert 30 < sum(accepted) < 270
