"""One llvm-cov report from C++ and Rust, whichever compilers built them."""

import pytest

from support import DATA, profdata
from support.compilers import COVERAGE, clang, line_counts, llvm_cov, raw_profiles, rustc

SOURCES = DATA / "situations" / "mixed-toolchains"


@pytest.mark.parametrize(
    ("clang_release", "rust_release"), [(14, "1.95.0"), (19, "1.78.0"), (23, "1.78.0")]
)
def test_one_report_for_both_languages(clang_release, rust_release, tmp_path):
    calc, tool, merged = tmp_path / "calc", tmp_path / "tool", tmp_path / "merged.profdata"
    clang(clang_release, *COVERAGE, SOURCES / "calc.cpp", "-o", calc)
    rustc(rust_release, "-Cinstrument-coverage", SOURCES / "tool.rs", "-o", tool)
    raw = [*raw_profiles(calc, [], ["twice as long"]), *raw_profiles(tool, [], [], [])]
    # Clang 23's own version is newer than this llvm-cov.
    options = ["--llvm=22"] if clang_release > 22 else []
    profdata("merge", "-sparse", *options, *raw, "-o", merged)
    report = llvm_cov("export", "-format=lcov", f"-instr-profile={merged}", calc, "-object", tool)
    assert report.stderr == b""
    counts = line_counts(report.stdout.decode())
    assert [counts["calc.cpp"][line] for line in (2, 5, 6, 8, 12, 13)] == [2, 27, 7, 20, 0, 2]
    assert [counts["tool.rs"][line] for line in (1, 3, 5, 8)] == [21, 12, 9, 3]
