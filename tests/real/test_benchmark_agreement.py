"""The benchmark's figures count only if its check of the results can fail."""

import pytest

from benchmarks.agreement import check_same_records, check_same_report, check_same_samples
from benchmarks.measure import BenchmarkError
from support import llvm_profdata, posix_only, profdata, tool

pytestmark = posix_only("the benchmark runs on Linux")

SAMPLES = "f:30:1\n 1: 10 g:4\n 2: g:20\n  1: 20\ng:4:4\n 1: 4\n"


def record(name="f", function_hash=7, counts=(5, 3), sizes=((8, 2), (1, 2))):
    values = [f"{size}:{count}" for size, count in sizes]
    lines = [name, function_hash, len(counts), *counts, 1, 1, 1, len(values), *values]
    return "".join(f"{line}\n" for line in lines)


@pytest.fixture
def files(tmp_path):
    tool("llvm", 22, "llvm-profdata")

    def write(*texts):
        paths = [tmp_path / f"{i}.txt" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


def test_order_of_records_and_values_is_free(files):
    check_same_records(*files(record() + record("g"), record("g") + record(sizes=((1, 2), (8, 2)))))


@pytest.mark.parametrize(
    "other",
    [
        record(name="g"),
        record(function_hash=8),
        record(counts=(5, 4)),
        record(sizes=((8, 2), (1, 3))),
        record(sizes=((8, 2),)),
        record() + record("g"),
        ":ir\n" + record(),
        "",
    ],
    ids=["name", "hash", "count", "value", "lost value", "extra record", "kind", "empty"],
)
def test_any_other_difference_fails(files, other):
    with pytest.raises(BenchmarkError):
        check_same_records(*files(other, record()))


def test_two_empty_results_fail(files):
    with pytest.raises(BenchmarkError, match="no records"):
        check_same_records(*files("", ""))


def test_full_sites_are_held_to_the_true_sums(files, tmp_path):
    full = record(sizes=[(size, 10) for size in range(255)])
    late = record(sizes=[(1000, 9)])
    inputs = files(full, late, late)
    llvm_profdata(22, "merge", "-j=1", *inputs, "-o", tmp_path / "theirs")
    profdata("merge", *inputs, "-o", tmp_path / "ours")
    check_same_records(tmp_path / "ours", tmp_path / "theirs", inputs)
    with pytest.raises(BenchmarkError):
        check_same_records(tmp_path / "theirs", tmp_path / "theirs", inputs)


def test_a_changed_inlined_sample_fails(files):
    check_same_samples(*files(SAMPLES, SAMPLES))
    with pytest.raises(BenchmarkError):
        check_same_samples(*files(SAMPLES, SAMPLES.replace("  1: 20", "  1: 21")))


def test_reports_may_order_functions_but_not_swap_their_counts(files):
    f, g = "  f:\n    Function count: {}\n", "  g:\n    Function count: {}\n"
    check_same_report(*files((f + g).format(1, 2), (g + f).format(2, 1)))
    with pytest.raises(BenchmarkError):
        check_same_report(*files((f + g).format(1, 2), (f + g).format(2, 1)))
