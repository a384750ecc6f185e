"""Real programs are profiled, and real compilers use what we write."""

import re

import pytest

from support import llvm_profdata, run
from support.compilers import clang
from support.memprof import CLANG_22, MEMPROF, call_sites, document, totals

SOURCE = MEMPROF / "pantry.cpp"
DEBUG = ("-O1", "-gmlt", "-fdebug-info-for-profiling")
# By default memory is cold only after 200 seconds.
COLD_AFTER_A_SECOND = ("-mllvm", "-memprof-ave-lifetime-cold-threshold=1")


def built(release, folder, *flags):
    program = folder / "pantry"
    profiling = ("-fmemory-profile", "-fno-omit-frame-pointer", "-Wl,--build-id")
    clang(release, "--driver-mode=g++", *profiling, *flags, SOURCE, "-o", program)
    return program


def profiled(program, rounds, seconds):
    run(program, rounds, seconds, env={"MEMPROF_OPTIONS": f"log_path='{program}-{rounds}'"})
    [raw] = program.parent.glob(f"{program.name}-{rounds}.*")
    return raw


def marked_code(release, profile, *flags):
    """The program's IR, in which clang has marked the allocations."""
    use = (f"-fmemory-profile-use={profile}", "-S", "-emit-llvm", "-o", "-")
    done = clang(release, *DEBUG, *use, *flags, SOURCE)
    assert not done.stderr
    return done.stdout.decode()


def cold_marks(code):
    return len(re.findall(r'"cold"', code))


@pytest.mark.parametrize("release", ["17", "19", "22"])
def test_clang_marks_the_same_allocations_as_from_its_own_tool(command, tmp_path, release):
    program = built(release, tmp_path, *DEBUG, "-no-pie")
    binary, raw, theirs = f"--profiled-binary={program}", profiled(program, 9, 1), tmp_path / "t"
    llvm_profdata(release, "merge", binary, raw, "-o", theirs)
    expected = marked_code(release, theirs, *COLD_AFTER_A_SECOND)
    assert cold_marks(expected)
    for words in ([raw], [f"--llvm={release}", "--label=a=b", raw], [raw, theirs]):
        ours = command("merge", binary, *words)
        assert not command.messages
        assert marked_code(release, ours, *COLD_AFTER_A_SECOND) == expected


@pytest.mark.parametrize("old", ["clang-17/long.memprofdata", "clang-19/long.v0.memprofdata"])
def test_clang_22_uses_a_migrated_section_0(command, old):
    expected = marked_code("22", CLANG_22 / "long.memprofdata")
    assert cold_marks(expected)
    assert marked_code("22", command("merge", MEMPROF / old, "--llvm", "22")) == expected
    assert not command.messages


@pytest.mark.parametrize(
    ("release", "own", "options"),
    [
        ("17", "clang-17/long", []),
        *(("19", "clang-19/long.v0", [f"--memprof-version={number}"]) for number in range(4)),
        ("23", "clang-22/long", ["--memprof-version=4"]),
    ],
)
def test_other_releases_use_a_profile_of_22(command, release, own, options):
    ours = command("merge", CLANG_22 / "long.memprofdata", f"--llvm={release}", *options)
    expected = marked_code(release, MEMPROF / f"{own}.memprofdata")
    assert cold_marks(expected)
    assert marked_code(release, ours) == expected


def test_clang_uses_counts_and_memory_from_one_file(command):
    ours = command("merge", CLANG_22 / "counts.profraw", CLANG_22 / "long.yaml", "--llvm=22")
    code = marked_code("22", ours, f"-fprofile-use={ours}")
    assert cold_marks(code) and '"function_entry_count", i64 7' in code


@pytest.mark.parametrize("flags", ["-gdwarf-4 -g -fPIE -pie", "-gdwarf-5 -g -O2 -no-pie"])
def test_two_real_runs_give_the_sums_of_llvms_records(command, tmp_path, flags):
    program = built("22", tmp_path, *DEBUG, *flags.split())
    binary, runs = f"--profiled-binary={program}", [profiled(program, n, 0) for n in (3, 8)]
    answers = []
    for raw in runs:
        llvm_profdata("22", "merge", binary, raw, "-o", tmp_path / "theirs")
        shown = llvm_profdata("22", "show", "--memory", tmp_path / "theirs").stdout
        answers.append(document(shown.decode()))
    for threads in ("-j=1", "-j=2"):
        found = command.document(binary, threads, *runs)
        assert (totals(found), call_sites(found)) == (totals(*answers), call_sites(answers[0]))
        assert not command.messages


def test_a_binary_without_debug_info_for_profiling_gets_one_warning(command, tmp_path):
    program = built("22", tmp_path, "-O1", "-gmlt")
    raw = profiled(program, 3, 0)
    command("merge", f"--profiled-binary={program}", raw, raw)
    assert command.messages.count("compiled without -fdebug-info-for-profiling") == 1
