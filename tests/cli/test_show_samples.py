"""`show` on sample profiles."""

import json

import pytest

from profdata._native.md5 import name_hash
from profdata._sample.formats import layouts
from profdata._sample.formats.decode import SampleDecoder
from profdata._sample.model.trees import SampleTree, model_from_trees
from support import llvm_profdata
from support.sample import MAX, SAMPLES, read, source, write
from support.sample_reports import READ_ALIKE, assert_like_llvm, ours, saved

NESTED = SAMPLES / "sources/nested.proftext"
MISS = b"""Function: %b: 401, 401, 1 sampled lines
Samples collected in the function's body {
  0: 401
}
No inlined callsites in this function
"""


@pytest.mark.parametrize("name", READ_ALIKE)
def test_every_report_is_llvms(capfdbinary, name):
    assert_like_llvm(capfdbinary, "show", "-detailed-summary", "-hot-func-list", SAMPLES / name)
    assert_like_llvm(capfdbinary, "show", "-json", SAMPLES / name)
    if name.endswith("extbinary"):
        assert_like_llvm(capfdbinary, "show", "-show-sec-info-only", SAMPLES / name)


@pytest.mark.parametrize(
    "flags",
    [
        "-all-functions -counts",
        "-function=_Z5traceRK3Ray",
        "-function=_Z5traceRK3Ray -show-prof-sym-list -detailed-summary -topn=1",
        "-function=absent",
        "-function=_Z3dotRK3VecS1_",
        "-function=",
        "-function=_Z4missv -all-functions",
        "-function=_Z4missv -json",
        "-function=_Z4missv -json -all-functions -topn=7",
        "-show-format=json -show-prof-sym-list",
        "-show-format=yaml",
        "-show-format=yaml -json",
        "-show-sec-info-only -json -hot-func-list",
        "-text -covered -showcs -ic-targets -memop-sizes -show-vtables -binary-ids",
        "-profile-version -temporal-profile-traces -value-cutoff=999999 -list-below-cutoff",
        "-detailed-summary -detailed-summary-cutoffs=5",
    ],
)
@pytest.mark.parametrize(
    "name",
    ["llvm-10/nested.symbols.extbinary", "llvm-22/nested.md5.zlib.symbols.partial.extbinary"],
)
def test_every_flag_is_llvms(capfdbinary, name, flags):
    assert_like_llvm(capfdbinary, "show", *flags.split(), SAMPLES / name)


@pytest.mark.parametrize(
    "content",
    [
        b'a"b\\c\td\x01\x7f\x08\x0c/\xc3\xa9\xff\xe2\x82z:9:1\n 1: 9 x"\xf0y:2\n 2: \\:0\n',
        write(model_from_trees([SampleTree(b"line\r\nbreak", 1)])),
        b"idle:0:0\n",
        b"f:9:0\n 1: 0\n 2: 9\ng:8:0\n 1: 5\n 1: a:1\n  1: 1\n 1: b:2\n  3: c:2\n   1: 2\n",
        b"[f:1 @ g]:9:0\n 1: 9\n[g]:8:3\n 1: 8\n",
        b"f:10:1\n 1: 4\n 1: g:3\n  1: 3\n 1: h:3\n  1: 3\n 1: vtables v:3 w:4\n 7: vtables z:1\n",
    ],
    ids=["escapes", "line-break", "no-samples", "entry-counts", "context-heads", "vtables"],
)
def test_odd_profiles_are_shown_as_by_llvm(capfdbinary, tmp_path, content):
    path = saved(tmp_path, content)
    assert_like_llvm(capfdbinary, "show", "-function=f", "-detailed-summary", "-topn=9", path)
    json.loads(assert_like_llvm(capfdbinary, "show", "-json", path))


def test_a_profile_without_functions_is_shown_as_by_llvm(capfdbinary, tmp_path):
    path = tmp_path / "none"
    llvm_profdata("22", "merge", "-sample", "-function=nothing", NESTED, "-o", path)
    assert_like_llvm(capfdbinary, "show", "-detailed-summary", "-hot-func-list", path)
    assert assert_like_llvm(capfdbinary, "show", "-json", path) == b"[]\n"


@pytest.mark.parametrize("name", ["llvm-22/nested.md5.extbinary", "llvm-16/nested.compbinary"])
@pytest.mark.parametrize("asked", ["_Z4missv", name_hash(b"_Z4missv")])
def test_a_hashed_function_is_found_by_name_or_hash(capfdbinary, name, asked):
    out, err = ours(capfdbinary, "show", f"-function={asked}", SAMPLES / name)
    assert (out, err) == (MISS % b"%d" % name_hash(b"_Z4missv"), "")


@pytest.mark.parametrize(
    "name",
    [
        "sources/cs.proftext",
        "llvm-12/cs.extbinary",
        "llvm-14/cs.extbinary",
        "llvm-22/cs.md5.extbinary",
    ],
)
@pytest.mark.parametrize(
    ("asked", "totals"),
    [
        ("decode", [50000, 7000, 90]),
        ("[decode]", [90]),
        ("[main:3.1 @ store:1 @ decode]", [7000]),
        ("main:3.1 @ store", [60]),
    ],
)
def test_contexts_are_found_by_leaf_or_in_full(capfdbinary, name, asked, totals):
    out, _ = ours(capfdbinary, "show", f"-function={asked}", SAMPLES / name)
    headers = [line for line in out.splitlines() if line.startswith(b"Function: ")]
    assert [int(line.rpartition(b": ")[2].split(b",")[0]) for line in headers] == totals


def test_one_function_is_shown_without_decoding_the_others(capfdbinary, tmp_path):
    content = bytearray(write(source("nested")))
    sections = SampleDecoder().section_table(memoryview(content)).sections
    start = next(section.offset for section in sections if section.kind == layouts.FUNCTIONS)
    content[start : start + 20] = b"\xff" * 20
    path = saved(tmp_path, content)
    ours(capfdbinary, "show", path, status=1)
    out, _ = ours(capfdbinary, "show", "-function=_Z4missv", "-detailed-summary", path)
    assert out.startswith(MISS % b"_Z4missv" + b"Total functions: 3\n")


def test_a_missing_function_gets_a_warning(capfdbinary):
    out, err = ours(capfdbinary, "show", "-function=absent", NESTED)
    assert out.startswith(b"Function: : 0, 0, 0 sampled lines\n")
    assert f"{NESTED}: absent: the profile has no such function" in err


def test_a_profile_without_a_symbol_list_has_an_empty_one(capfdbinary):
    out, _ = ours(capfdbinary, "show", "-function=_Z4missv", "-show-prof-sym-list", NESTED)
    assert out == MISS % b"_Z4missv" + b"======== Dump profile symbol list ========\n"


def test_only_extensible_binary_has_sections(capfdbinary):
    out, err = ours(capfdbinary, "show", "-show-sec-info-only", NESTED)
    assert out == b""
    assert "only supported for sample profile in extbinary format" in err


@pytest.mark.parametrize("flag", ["-all-functions", "-function=f", "-show-sec-info-only"])
@pytest.mark.parametrize("size", [0, 30, 400])
def test_a_file_cut_short_is_named(capfdbinary, tmp_path, flag, size):
    path = saved(tmp_path, write(source("nested"))[:size])
    out, err = ours(capfdbinary, "show", "-sample", flag, path, status=1)
    assert out == b""
    assert err.startswith(f"error: {path}: ")


def test_every_name_is_demangled(capfdbinary, tmp_path):
    model = read(
        b"[_Z1av:1 @ _Z1bv]:9:1\n 1: 5 _Z1cv:5\n 1: vtables _ZTV1D:5\n 2: _Z1ev:4\n  1: 4\n"
    )
    path = saved(tmp_path, write(model._replace(symbols=(b"_Z1fv", b"plain"))))
    out, _ = ours(capfdbinary, "show", "--demangle", "-show-prof-sym-list", "-topn=1", path)
    assert b"_Z" not in out
    for shown in (b"Function: a():1 @ b(): 9", b" c():5", b" vtable for D:5", b"callee: e(): 4"):
        assert shown in out
    assert b"\nf()\nplain\n" in out
    assert out.endswith(b" a():1 @ b()\n")


def test_demangled_names_are_escaped_in_json(capfdbinary, tmp_path):
    path = saved(tmp_path, b"_Zli2_xe:1:1\n 1: 1\n")
    out, _ = ours(capfdbinary, "show", "--demangle", "-json", path)
    assert json.loads(out)[0]["name"] == 'operator"" _x(long double)'


def test_hot_totals_that_wrap_get_a_warning(capfdbinary, tmp_path):
    path = saved(tmp_path, b"f:%d:0\n 1: 1\ng:2:0\n 1: 1\n" % MAX)
    _, err = ours(capfdbinary, "show", "-hot-func-list", path)
    assert "[sum-overflow]" in err
