"""MC/DC runs of clang 18, 19 and 22 give llvm-cov's own figure, or an error."""

import json
from functools import cache
from itertools import combinations_with_replacement

import pytest

from support import llvm_profdata
from support.compilers import COVERAGE, PROGRAMS, clang, llvm_cov, raw_profiles

RELEASES = (18, 19, 22)
MCDC = (*COVERAGE, "-fcoverage-mcdc")


def figures(program, profile):
    totals = json.loads(llvm_cov("export", program, "-instr-profile", profile).stdout)
    return totals["data"][0]["totals"]["mcdc"]["covered"], totals["data"][0]["totals"]["lines"]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """For a release: its program, two runs, and llvm-cov's figures for some of those runs."""
    folder = tmp_path_factory.mktemp("mcdc")

    @cache
    def build(release):
        program = folder / f"decisions-{release}"
        clang(release, *MCDC, PROGRAMS / "decisions.c", "-o", program)
        runs = raw_profiles(program, [], ["more"])
        own = {}
        for count in (1, 2):
            llvm_profdata(release, "merge", *runs[:count], "-o", folder / "own")
            own[count] = figures(program, folder / "own")
        assert 0 < own[1][0] < own[2][0]
        return program, runs, own

    return build


@pytest.mark.parametrize("way", ["raw", "--binary", "--text"])
@pytest.mark.parametrize("releases", list(combinations_with_replacement(RELEASES, 2)), ids=str)
def test_every_pair_through_every_encoding(releases, way, builds, merge):
    inputs = [builds(release)[1][run] for run, release in enumerate(releases)]
    if way != "raw":
        for place, raw in enumerate(inputs):
            inputs[place] = merge.folder / f"part-{place}"
            inputs[place].write_bytes(merge(way, raw))
    seen = {}
    for target in (None, 17, 18, 19, 21, 22):
        options = [f"--llvm={target}"] if target else []
        two_layouts = (releases[0] == 18) != (releases[1] == 18)
        if two_layouts or target == 17 or (target == 18 and releases[0] > 18):
            assert "cannot write MC/DC bitmaps" in merge.error(*options, *inputs)
            assert "cannot write MC/DC bitmaps" in merge.error("--text", *options, *inputs)
            continue
        text = merge.folder / "text"
        text.write_bytes(merge("--text", *options, *inputs))
        for source in (inputs, [text]):
            content = merge(*options, *source)
            assert "layout-assumed" not in merge.messages
            for release in set(releases):
                program, _, own = builds(release)
                if (release, content) not in seen:
                    seen[release, content] = figures(program, merge.output)
                assert seen[release, content] == own[2]


def test_llvm_cov_still_gives_the_lines_when_bitmaps_are_dropped(builds, merge):
    merge("--allow-loss", "--llvm=22", builds(18)[1][0], builds(22)[1][1])
    for release in (18, 22):
        program, _, own = builds(release)
        assert figures(program, merge.output) == (0, own[2][1])


def test_clang_18_s_object_in_a_program_of_clang_22(builds, merge):
    program = merge.folder / "linked"
    clang(18, *MCDC, "-c", PROGRAMS / "decisions.c", "-o", merge.folder / "old.o")
    clang(22, *COVERAGE, merge.folder / "old.o", "-o", program)
    assert merge(*raw_profiles(program, []))[8] == 11
    assert figures(program, merge.output) == builds(18)[2][1]
