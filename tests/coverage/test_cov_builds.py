"""Which binary a profile's counters go to, and what is said when that is not certain."""

import json

import pytest

from profdata._coverage.binaries import Binaries
from profdata._coverage.join import Join
from profdata._coverage.loading import load_objects
from profdata._coverage.paths import PathRules
from profdata._objects.opening import objects_in
from support.compilers import line_counts
from support.cov import BUILDS, answers, binary_with, inputs_of, model_of, sections_of

TWINS = "mixed-twins.1", "mixed-twins.2"
SAME_HASH = "mixed-ports-define-same-hash.1", "mixed-ports-define-same-hash.2"
PORTS = "mixed-ports-14-22.1", "mixed-ports-14-22.2"


def objects(builds):
    return [word for word in inputs_of(*builds) if word.startswith("-object")]


def profiles(builds):
    return [word for word in inputs_of(*builds) if word.startswith("-instr")]


def lines(cov, *words):
    return line_counts(cov("export", "-format=lcov", *words).out)


def joined(paths, runs, rules=None):
    binaries = Binaries(rules)
    for path in paths:
        assert binaries.add(path.name, load_objects(objects_in(str(path))))
    join = Join(binaries)
    for run in runs:
        join.add([run.name], model_of(run))
    return join, join.finish(pytest.fail, as_llvm_cov=False)


@pytest.mark.parametrize(("builds", "function"), [(TWINS, "main"), (SAME_HASH, "setting")])
def test_a_merge_that_lost_who_ran_what_names_the_functions(builds, function, cov):
    merged = BUILDS / builds[0].removesuffix(".1") / "merged.profdata"
    warning = cov("report", *objects(builds), f"-instr-profile={merged}").err
    assert "[ambiguous-counts]" in warning
    assert all(f"{function} in {BUILDS / build / 'program'}" in warning for build in builds)
    assert cov("report", *inputs_of(*builds)).err == ""


def test_a_merge_counts_a_shared_function_once(cov):
    merged = BUILDS / "mixed-ports-define-same-hash/merged.profdata"
    found = lines(cov, *objects(SAME_HASH), f"-instr-profile={merged}")["ports.c"]
    assert found[45] == lines(cov, *inputs_of(*SAME_HASH))["ports.c"][45] > 0


def test_the_main_of_a_program_that_was_not_given_is_not_counted(cov):
    alone = lines(cov, *inputs_of(TWINS[0]))
    assert lines(cov, *objects(TWINS[:1]), *profiles(TWINS)) == alone
    assert alone["first.c"][4] == 1


def test_a_build_that_never_ran_adds_only_its_lines(cov):
    alone = lines(cov, *inputs_of(SAME_HASH[0]))["ports.c"]
    found = cov("export", "-format=lcov", *objects(SAME_HASH), *profiles(SAME_HASH[:1]))
    assert line_counts(found.out)["ports.c"] == alone | {39: 0, 40: 0, 41: 0} != alone
    assert found.err == ""


def test_binaries_without_build_ids_are_told_apart_by_their_functions(cov, tmp_path):
    for build in PORTS:
        (tmp_path / build).write_bytes(binary_with(sections_of(BUILDS / build / "program")))
    found = lines(cov, *(f"-object={tmp_path / build}" for build in PORTS), *profiles(PORTS))
    assert found == line_counts(answers()["mixed-ports-14-22/sum.lcov"])


def test_no_segment_of_several_builds_is_covered_unless_one_build_covered_it(cov):
    def count_at(place, segments):
        return [0, *(each[2] for each in segments if each[:2] <= place)][-1]

    def segments(*builds):
        return json.loads(cov("export", *inputs_of(*builds)).out)["data"][0]["files"][0]["segments"]

    parts, together = [segments(build) for build in PORTS], segments(*PORTS)
    assert parts[0] != parts[1]
    for place in (each[:2] for each in [*together, *parts[0], *parts[1]]):
        assert count_at(place, together) == sum(count_at(place, part) for part in parts)


def test_mismatched_functions_are_named_with_their_binary_and_a_cause(cov):
    stale = BUILDS / "ports-clang-22-stale"
    warning = cov("report", stale / "program", f"-instr-profile={stale}/merged.profdata").err
    assert f"1 functions have mismatched data: encode in {stale / 'program'}" in warning
    assert "changed after the profile was recorded" in warning


def test_it_tells_idle_binaries_and_foreign_profiles():
    suite = BUILDS / "suite-clang-22"
    foreign = BUILDS / "ledger-rust-1.57/run-1.profraw"
    paths = [suite / "liblength.so.1", suite / "test_length", suite / "test_number"]
    join, _ = joined(paths, [suite / "run-1.profraw", foreign])
    assert join.unmatched_profiles == [foreign.name]
    assert join.binaries_that_never_ran() == ["test_number"]


def test_the_lines_of_one_profile_are_those_that_it_alone_gives(cov):
    folder = BUILDS / "shapes-clang-22"
    runs = sorted(folder.glob("*.profraw"))
    join, coverage = joined([folder / "program"], runs)
    for run in runs:
        alone = lines(cov, folder / "program", f"-instr-profile={run}")
        found = join.lines_run_by(model_of(run), coverage.paths)
        assert {
            path.decode().rpartition("/")[2]: list(each.numbers) for path, each in found.items()
        } == {name: [line for line in counts if counts[line]] for name, counts in alone.items()}


def test_paths_are_remapped_before_files_are_united():
    paths = [BUILDS / build / "program" for build in TWINS]
    runs = [run for build in TWINS for run in (BUILDS / build).glob("*.profraw")]
    _, coverage = joined(paths, runs, PathRules(remap=lambda _: b"one.c"))
    [function] = coverage.file(b"one.c").functions()
    assert (coverage.paths, function.count) == ([b"one.c"], len(runs))
