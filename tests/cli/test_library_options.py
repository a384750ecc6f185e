"""Options of LLVM's library, with the effects that llvm-profdata 22 shows."""

import pytest

from profdata._cli.main import main
from support.instr import record


@pytest.fixture
def show(tmp_path, capsys):
    def run(content, *options):
        (tmp_path / "shown").write_bytes(content)
        assert main(["show", str(tmp_path / "shown"), *options]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("option", "threshold"),
    [("cold-count=9", 5), ("cutoff-hot=500000", 100), ("hot-count=6", 6), ("cutoff-hot=999999", 5)],
)
def test_the_hot_threshold(option, threshold, show):
    profile = (record("f", 1, [100, 1]) + record("g", 1, [5])).encode()
    shown = show(profile, "--hot-func-list", f"--profile-summary-{option}")
    assert f"# Hot count threshold: {threshold}\n" in shown


def test_a_summary_may_count_contexts_apart(show, merge):
    text = "[main:1 @ f]:9:1\n 1: 9\n[main:2 @ f]:9:1\n 1: 9\n"
    source, apart = merge.file("contexts", text), "--profile-summary-contextless=0"
    assert "Total functions: 1" in show(merge(source), "--detailed-summary")
    assert "Total functions: 2" in show(merge(source, apart), "--detailed-summary")
    assert "Total functions: 2" in show(text.encode(), "--detailed-summary", apart)


def test_the_symbol_list_is_cut(show, merge):
    source, cut = merge.file("samples", "f:1:0\n 1: 1\n"), "--profile-symbol-list-cutoff=1"
    listed = merge(source, "--prof-sym-list", merge.file("list", "aa\nzz\n"))
    assert show(listed, "--show-prof-sym-list", cut).endswith("aa\n")
    again = merge(source.with_name("shown"), cut, "--enable-name-compression=false")
    assert show(again, "--show-prof-sym-list").endswith("aa\n")


def test_the_symbol_list_of_each_input_is_cut(show, merge):
    source, inputs = merge.file("samples", "f:1:0\n 1: 1\n"), []
    for names in ("b\na\nc\n", "z\ny\nx\n"):
        inputs.append(merge.file(names[0], ""))
        inputs[-1].write_bytes(merge(source, "--prof-sym-list", merge.file("list", names)))
    added = ("--prof-sym-list", merge.file("list", "q\np\nr\n"))
    merged = merge(*inputs, *added, "--profile-symbol-list-cutoff=2")
    assert show(merged, "--show-prof-sym-list").endswith("=\na\nb\np\nq\nr\nx\ny\n")
