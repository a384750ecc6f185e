"""What an encoding or a release cannot hold is refused, or dropped with a warning."""

import pytest

from support.sample import ignore, read, refusal, source, text, write

SYMBOLS = "llvm-10/nested.symbols.extbinary"
FLOW_SENSITIVE = "llvm-14/fs.isfs.extbinary"


@pytest.mark.parametrize(
    ("name", "encoding", "llvm", "words", "gone"),
    [
        ("sources/vtables.proftext", None, 21, "vtable counts: that needs LLVM 22", b"vtables"),
        ("sources/vtables.proftext", "text", 21, "vtable counts", b"vtables"),
        ("sources/vtables.proftext", "binary", None, "Binary has no place", b"vtables"),
        ("sources/preinlined.proftext", None, 12, "attributes: that needs LLVM 13", b"!"),
        ("sources/probe-nested.proftext", None, 13, "of inlinees", b": 281479271677951"),
        ("sources/cs.proftext", None, 11, "calling contexts: that needs LLVM 12", b"["),
        ("sources/cs.proftext", "gcc", None, "calling contexts", b"["),
        ("sources/promoted.proftext", None, 4, "more than one inlinee", b"leaf_a"),
        ("sources/fs.proftext", "gcc", None, "upper bits", b"67108864"),
        (FLOW_SENSITIVE, None, 12, "flow-sensitive discriminators: that needs LLVM 14", b"257"),
    ],
)
def test_loss_needs_leave(name, encoding, llvm, words, gone):
    model = read(name)
    problem = refusal(write, model, encoding, llvm=llvm)
    assert problem.code == "would-lose-data"
    assert words in problem.message
    warnings = []
    result = read(write(model, encoding, llvm=llvm, allow_loss=True, warn=warnings.append))
    assert [warning.code for warning in warnings] == ["data-dropped"]
    assert gone in text(model)
    assert gone not in text(result)


def test_flow_sensitive_counts_fold_into_their_base():
    old = read(write(read(FLOW_SENSITIVE), llvm=12, allow_loss=True, warn=ignore))
    assert (
        text(old) == b"spin:5200:10\n 1: 10\n 2.1: 4000 backoff:500\n 3.1: relax:1190\n  1: 1190\n"
    )


@pytest.mark.parametrize(
    ("name", "field", "last_without"),
    [
        (SYMBOLS, "symbols", 9),
        ("llvm-11/flat.partial.extbinary", "partial", 10),
        (FLOW_SENSITIVE, "flow_sensitive", 13),
    ],
)
def test_marks(name, field, last_without):
    model = read(name)
    assert getattr(read(write(model, llvm=last_without + 1)), field)
    assert refusal(write, model, llvm=last_without).code == "would-lose-data"
    for encoding in ("text", "binary"):
        warnings = []
        assert not getattr(read(write(model, encoding, warn=warnings.append)), field)
        assert [warning.code for warning in warnings] == ["data-dropped"]


@pytest.mark.parametrize(("encoding", "llvm"), [(None, 11), ("binary", None), ("gcc", None)])
def test_probes_never_become_lines(encoding, llvm):
    problem = refusal(write, source("probe"), encoding, llvm=llvm, allow_loss=True)
    assert problem.code == "would-miscount"


@pytest.mark.parametrize(
    ("name", "encoding", "llvm"),
    [
        ("llvm-16/nested.compbinary", "binary", None),
        ("llvm-16/nested.compbinary", "gcc", None),
        ("llvm-16/nested.compbinary", "text", 22),
        ("llvm-16/nested.compbinary", "extbinary", 10),
        ("llvm-16/nested.compbinary", None, 7),
        ("llvm-22/cs.md5.extbinary", None, 13),
    ],
)
def test_hashes_never_become_names(name, encoding, llvm):
    assert refusal(write, read(name), encoding, llvm=llvm, allow_loss=True).code == "hashed-names"


@pytest.mark.parametrize(
    ("llvm", "use_md5", "encoding"),
    [
        ("3.8", False, "binary"),
        (9, False, "binary"),
        (10, False, "extbinary"),
        (8, True, "compbinary"),
        (10, True, "compbinary"),
        (11, True, "extbinary"),
    ],
)
def test_the_release_picks_the_encoding(llvm, use_md5, encoding):
    assert read(write(source("flat"), llvm=llvm, use_md5=use_md5)).origin.encoding == encoding


@pytest.mark.parametrize("llvm", [None, 17])
def test_compact_binary_was_removed(llvm):
    problem = refusal(write, source("flat"), "compbinary", llvm=llvm)
    assert "LLVM 17 removed" in problem.message
    assert "-extbinary -use-md5" in problem.hint


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("flat", {"encoding": "compbinary", "llvm": 7}),
        ("flat", {"encoding": "extbinary", "llvm": 9}),
        ("flat", {"encoding": "gcc", "llvm": 4}),
        ("flat", {"encoding": "text", "llvm": 19, "split_layout": True}),
        ("flat", {"llvm": 21, "vtable_flag": True}),
        ("cs", {"split_layout": True}),
    ],
)
def test_files_that_nobody_could_read_are_refused(name, options):
    assert refusal(write, source(name), **options).code == "bad-option"


def test_attributes_are_kept_where_llvm_drops_them():
    model = read(b"f:1:1\n 1: g:1\n  !Attributes: 1\n")
    assert read(write(model)).same_content(model)
