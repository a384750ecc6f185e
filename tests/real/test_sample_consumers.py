"""Real releases and compilers take our sample profiles. A round trip would prove too little."""

import functools
import shutil

import pytest

from support import LLVM_RELEASES, llvm_profdata, profdata, require, run, tool
from support.sample import SAMPLES, merged, read, records, source, text, write

PROGRAMS = SAMPLES / "programs"


def stock_text(release, content, folder):
    (folder / "in").write_bytes(content)
    llvm_profdata(release, "merge", "--sample", "--text", "in", "-o", "out", cwd=folder)
    return records((folder / "out").read_bytes())


@pytest.mark.parametrize("release", LLVM_RELEASES)
def test_each_release_reads_what_was_written_for_it(release, tmp_path):
    model = merged(*map(source, ("nested", "calls", "huge", "flat")))
    for encoding in (None, "text"):
        written = write(model, encoding, llvm=release)
        assert stock_text(release, written, tmp_path) == records(text(model))
    if float(release) >= 5:
        written = write(source("nested"), "gcc", llvm=release)
        assert stock_text(release, written, tmp_path) == records(text(read(written)))


@pytest.mark.parametrize("release", ["10", "11", "12", "16", "22"])
def test_each_release_reads_hashes(release, tmp_path):
    model = read("llvm-7/nested.compbinary")
    assert stock_text(release, write(model, llvm=release), tmp_path) == records(text(model))


@pytest.mark.parametrize("release", ["12", "13", "14", "22"])
@pytest.mark.parametrize(
    "name",
    [
        "llvm-12/probe.extbinary",
        "llvm-22/probe.extbinary",
        "llvm-12/cs.extbinary",
        "llvm-14/cs.extbinary",
        "llvm-13/cs-probe.extbinary",
        "llvm-22/cs-probe.extbinary",
    ],
)
def test_probes_and_contexts_convert_between_layouts(name, release, tmp_path):
    expected = records((SAMPLES / f"{name}.expected.proftext").read_bytes())
    no_attributes = release == "12" and "cs-probe" in name
    if no_attributes:
        expected = [path for path in expected if path[-1][0] != b"!Attributes:"]
    warnings = []
    written = write(read(name), llvm=release, allow_loss=no_attributes, warn=warnings.append)
    assert stock_text(release, written, tmp_path) == expected
    assert len(warnings) == no_attributes


@pytest.mark.parametrize("release", ["14", "22"])
def test_attributes_without_contexts_are_read(release, tmp_path):
    model = read(b"f:1:1\n 1: 1\n !Attributes: 1\n")
    assert stock_text(release, write(model, llvm=release), tmp_path) == records(text(model))


@functools.cache
def compiled(clang, program, profile):
    flags = ["-O2", "-gline-tables-only", "-fdebug-info-for-profiling", "-S", "-emit-llvm", "-o-"]
    flags += ["-funique-internal-linkage-names"] * (program == "unique")
    command = [tool("clang", clang, "clang"), *flags, f"-fprofile-sample-use={profile}"]
    return run(*command, f"{program}.c", cwd=PROGRAMS).stdout


def assert_applied(clang, program, profile):
    wanted = compiled(clang, program, PROGRAMS / f"{program}.proftext")
    assert b"branch_weights" in wanted
    assert compiled(clang, program, profile) == wanted


@pytest.mark.parametrize("clang", ["14", "23"])
@pytest.mark.parametrize("release", ["7", "16"])
@pytest.mark.parametrize("program", ["pipeline", "unique"])
def test_migrated_compact_binary_gives_the_same_ir(program, release, clang, tmp_path):
    old, new = tmp_path / "old.afdo", tmp_path / "new.afdo"
    llvm_profdata(
        release, "merge", "--sample", "--compbinary", PROGRAMS / f"{program}.proftext", "-o", old
    )
    said = profdata("merge", old, "-o", new).stderr
    # Only LLVM 7 wrote that layout, and it cannot read the output.
    assert said.endswith(b"[consumer-mismatch]\n") if release == "7" else not said
    assert_applied(clang, program, new)


@pytest.mark.parametrize(
    ("clang", "program", "options"),
    [
        ("23", "unique", {"use_md5": True}),
        ("23", "pipeline", {"compress": True, "split_layout": True}),
        ("14", "unique", {"encoding": "compbinary", "llvm": 14}),
    ],
)
def test_written_profiles_give_the_same_ir(clang, program, options, tmp_path):
    (tmp_path / "profile").write_bytes(write(source(program), **options))
    assert_applied(clang, program, tmp_path / "profile")


def test_gcc_applies_our_output(tmp_path):
    gcc = shutil.which("gcc-12")
    require(gcc, "GCC 12")
    profdata("merge", "-gcc", PROGRAMS / "pipeline.proftext", "-o", tmp_path / "profile.afdo")
    flags = ["-O2", "-g", "-fauto-profile=profile.afdo", "-fdump-tree-optimized=dump"]
    done = run(gcc, *flags, "-c", PROGRAMS / "pipeline.c", cwd=tmp_path)
    assert done.stderr == b""
    twice = (tmp_path / "dump").read_text().partition(";; Function twice")[2].partition(";; F")[0]
    assert "[count: 90000]" in twice
