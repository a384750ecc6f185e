"""cargo-llvm-cov and grcov give the same report through us as through LLVM's tools."""

import json
import os
import shutil

import pytest

from support import PROFDATA, require, run, tool
from support.compilers import COVERAGE, PROGRAMS, clang, line_counts, raw_profiles, rustc

RUST = "1.95.0"
BOTH_CALLS = 5


@pytest.fixture
def stock():
    return tool("llvm", 22, "llvm-profdata")


@pytest.fixture
def crate(tmp_path):
    """A crate that links C built by clang 19, the oldest whose objects suit Rust's runtime."""
    crate = shutil.copytree(PROGRAMS / "crate", tmp_path / "crate")
    clang(19, *COVERAGE, "-fPIC", "-c", crate / "halve.c", "-o", crate / "halve.o")
    return crate


@pytest.fixture
def links(tmp_path):
    """A folder in which both of LLVM's tools are links to us."""
    folder = tmp_path / "links"
    folder.mkdir()
    for name in ("llvm-profdata", "llvm-cov"):
        (folder / name).symlink_to(PROFDATA)
    return folder


def reporter_beside(merger):
    """With a link for llvm-profdata, the link for llvm-cov."""
    return tool("llvm", 22, "llvm-cov") if merger == PROFDATA else merger.with_name("llvm-cov")


def cargo_llvm_cov(crate, merger, *arguments, output=("--lcov",), status=0, **environment):
    folders = (
        tool("cargo-llvm-cov", "0.8.5", "cargo-llvm-cov").parent,
        tool("rust", RUST, "cargo").parent,
    )
    environment |= {
        "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]),
        "CARGO_HOME": crate.with_name("cargo-home"),
        "C_OBJECT": crate / "halve.o",
        "LLVM_COV": reporter_beside(merger),
        "LLVM_PROFDATA": merger,
    }
    command = ("cargo", "llvm-cov", *arguments, "--offline", *output)
    return run(*command, cwd=crate, env=environment, status=status)


def test_cargo_llvm_cov_gives_the_same_report(crate, stock):
    ours = cargo_llvm_cov(crate, PROFDATA).stdout.decode()
    assert ours == cargo_llvm_cov(crate, stock, "report").stdout.decode()
    counts = line_counts(ours)
    assert [counts["lib.rs"][line] for line in (1, 3, 5, 9)] == [7, 2, 5, 0]
    assert [counts["halve.c"][line] for line in (1, 3, 4)] == [7, 3, 4]


def test_cargo_llvm_cov_needs_no_llvm_tool(crate, stock, links):
    def report(merger, *output):
        return cargo_llvm_cov(crate, merger, "report", output=output).stdout

    def pages(merger):
        report(merger, "--html", "--output-dir", folder := crate / merger.parent.name)
        return {page.relative_to(folder) for page in folder.rglob("*.html")}

    ours = links / "llvm-profdata"
    lcov = cargo_llvm_cov(crate, ours).stdout
    assert lcov == report(stock, "--lcov")
    assert line_counts(lcov.decode())["lib.rs"][1] == 7
    assert json.loads(report(ours, "--json")) == json.loads(report(stock, "--json"))
    assert report(ours) == report(stock)
    assert report(ours, "--text") == report(stock, "--text")
    assert pages(ours) == pages(stock) != set()


@pytest.mark.parametrize("release", [14, 18])
def test_cargo_llvm_cov_covers_a_helper_from_another_clang(release, crate, stock):
    helper = crate / "helper"
    clang(release, *COVERAGE, shutil.copy(PROGRAMS / "hashes.c", crate), "-o", helper)
    environment = {"HELPER": helper, "LLVM_COV_FLAGS": f"-object {helper}"}
    ours = cargo_llvm_cov(crate, PROFDATA, **environment).stdout.decode()
    assert line_counts(ours)["hashes.c"][2] == BOTH_CALLS
    refusal = cargo_llvm_cov(crate, stock, "report", status=1, **environment)
    assert b"raw profile version mismatch" in refusal.stderr

    # llvm-profdata 22 can go on once the helper's own release has indexed its profile.
    for raw in list(crate.rglob("*.profraw")):
        run(tool("llvm", release, "llvm-profdata"), "merge", raw, "-o", raw, status=None)
    assert ours == cargo_llvm_cov(crate, stock, "report", **environment).stdout.decode()


def grcov(merger, folder):
    """This release looks only in the sysroot, so it gets a rustc that reports another."""
    require(shutil.which("grcov"), "grcov")
    sysroot = folder.with_name(f"sysroot-{merger.parent.name}-{merger.name}")
    host = rustc(RUST, "--print=host-tuple").stdout.decode().strip()
    programs = sysroot / "lib" / "rustlib" / host / "bin"
    programs.mkdir(parents=True)
    (programs / "llvm-profdata").symlink_to(merger)
    (programs / "llvm-cov").symlink_to(reporter_beside(merger))
    wrapper = sysroot / "rustc"
    wrapper.write_text(
        f'#!/bin/sh\nexec "{tool("rust", RUST, "rustc")}" --sysroot="{sysroot}" "$@"\n'
    )
    wrapper.chmod(0o755)
    report = run("grcov", folder, "--binary-path", folder, "-t", "lcov", env={"RUSTC": wrapper})
    return report.stdout.decode()


@pytest.fixture
def built(tmp_path):
    """A folder with a Rust program and the profiles of two runs."""
    folder = tmp_path / "built"
    rustc(RUST, "-Cinstrument-coverage", PROGRAMS / "animals.rs", "--out-dir", folder)
    raw_profiles(folder / "animals", [], ["41"])
    return folder


@pytest.mark.parametrize("replaces_both", [False, True])
def test_grcov_gives_the_same_report(replaces_both, built, stock, links):
    ours = grcov(links / "llvm-profdata" if replaces_both else PROFDATA, built)
    assert line_counts(ours)["animals.rs"][15] == 71
    # It lists functions in the order of a randomly seeded table.
    assert sorted(ours.splitlines()) == sorted(grcov(stock, built).splitlines())


def test_grcov_covers_c_from_another_clang(built, stock):
    clang(14, *COVERAGE, PROGRAMS / "hashes.c", "-o", built / "hashes")
    raw_profiles(built / "hashes", [])
    counts = line_counts(grcov(PROFDATA, built))
    assert (counts["animals.rs"][15], counts["hashes.c"][2]) == (71, BOTH_CALLS)
    assert line_counts(grcov(stock, built)) == {}
