"""The stale share against clang's own warnings, on two versions of Lua; and the right compiler."""

import json
import re

import pytest

from support import DATA, TOOLCHAINS, profdata, require, run, tool
from support.compilers import COVERAGE, PROGRAMS, clang, entry_counts, raw_profiles

LUA = TOOLCHAINS / "lupa-2.4"
PARTS = "lapi lcode lctype ldebug ldo ldump lfunc lgc llex lmem lobject lopcodes lparser lstate "
PARTS += "lstring ltable ltm lundump lvm lzio lauxlib lbaselib lstrlib"
MAIN = """
int main(int count, char **words) {
  lua_State *state = luaL_newstate();
  luaopen_base(state);
  luaL_requiref(state, "string", luaopen_string, 1);
  return luaL_dostring(state, words[1]);
}
"""
LOOP = "local sum = 0 for i = 1, 20000 do sum = sum + i % 7 end"
STRINGS = "local t = {} for i = 1, 500 do t[('k%d'):format(i):upper()] = ('x'):rep(i):find('y') end"


def compile_lua(version, folder, *options):
    """As one file with one name, so that static functions have the same names in each version."""
    includes = "".join(f'#include "{part}.c"\n' for part in PARTS.split())
    start = "#define LUA_CORE\n#define LUA_LIB\n#define lvm_c\n"
    (folder / "lua.c").write_text(start + includes + MAIN)
    return clang(22, f"-I{LUA / version}", "lua.c", *options, cwd=folder)


@pytest.fixture(scope="module")
def lua(tmp_path_factory):
    require(LUA.exists(), "lupa 2.4")
    folder = tmp_path_factory.mktemp("lua")
    for version in ("lua53", "lua54"):
        compile_lua(version, folder, "-fprofile-generate", "-lm", "-o", version)
    for name, raw in zip("ab", raw_profiles(folder / "lua53", [LOOP], [STRINGS]), strict=True):
        profdata("merge", raw, "-o", folder / name)
    return folder


def diff(*arguments, status=0):
    return json.loads(profdata("diff", "--json", *arguments, status=status).stdout)


def test_the_mismatched_functions_are_those_of_clang_s_warnings(lua):
    said = compile_lua("lua54", lua, "-fprofile-use=a", "-c", "-o", "used.o").stderr.decode()
    hashes = re.findall(r"\(hash mismatch\) (\S+) Hash = \d+ up to (\d+) count discarded", said)
    others = re.findall(r'Inconsistent number of (?:counts in |value sites .* in ")([^:"]+)', said)
    found = diff("--max-stale=5", lua / "a", lua / "lua54", status=2)
    stale = {each["name"].rpartition(";")[2]: each for each in found["functions"] if each["stale"]}
    mismatched = {name for name, each in stale.items() if each["stale"] != "gone"}
    assert len(hashes) > 50
    assert mismatched == {name.rpartition(";")[2] for name, _ in hashes} | set(others)
    for name, discarded in hashes:
        assert stale[name.rpartition(";")[2]]["stale_count"] == int(discarded)
    counts = sum(each["stale_count"] for each in stale.values())
    assert found["stale"]["share"] == counts / found["base"]["count"]
    assert 0 < found["stale"]["gone"]["functions"] == len(stale) - len(mismatched)
    ran = diff(lua / "a", *raw_profiles(lua / "lua54", [STRINGS]))
    assert (found["similarity"], found["stale"]) == (None, ran["stale"])


def test_another_workload_of_the_same_code_is_not_stale(lua):
    found = diff("--max-stale=0", lua / "a", lua / "b")
    assert (found["stale"]["share"], found["similarity"] < 0.5) == (0, True)
    screen = profdata("diff", "--max-stale=0", lua / "a", (lua / "lua53").as_uri()).stdout.decode()
    assert screen.startswith("Stale: 0.000%  (0 functions mismatched, 0 gone)\n")
    assert screen.endswith("\nNo function changed.\n")


def test_labels_are_not_compared_with_a_binary(lua):
    profdata("merge", lua / "a", "--label", "commit=abc", "-o", lua / "labelled")
    assert diff(lua / "labelled", lua / "a")["labels"] == {"commit": {"base": ["abc"], "test": []}}
    assert diff(lua / "labelled", lua / "lua53")["labels"] == {}


def test_what_cannot_be_done_with_a_binary_is_an_error(lua):
    program, profile = lua / "lua53", lua / "a"
    for cause, *arguments in [
        (b"name the binary second", program, profile),
        (b"a binary has no counts", "--fail-under=50", profile, program),
        (b"leave out --cs", "--cs", profile, program),
        (b"only with counters", DATA / "sample/llvm-22/calls.extbinary", program),
        (b"not instrumented", profile, tool("llvm", 22, "llvm-cov")),
    ]:
        assert cause in profdata("diff", *arguments, status=1).stderr


PROBED = """
int inner(int x) { return INNER; }
int outer(int x) { return inner(x) + 1; }
int edited(int x) { return inner(x) + (EDITED); }
int same(int x) { return x ? 3 : outer(x); }
"""
PROBED_SAMPLES = """\
outer:70:1
 1: 10
 2: inner:60
  1: 60
  !CFGChecksum: {inner}
 !CFGChecksum: {outer}
edited:205:1
 1: 200
 2: inner:5
  1: 5
  !CFGChecksum: {inner}
 !CFGChecksum: {edited}
inner:25:1
 1: 25
 !CFGChecksum: {inner}
same:700:1
 1: 700
 !CFGChecksum: {same}
"""


@pytest.mark.parametrize("release", [19, 22])
@pytest.mark.parametrize("edits", [["INNER"], ["EDITED"], ["INNER", "EDITED"]], ids=str)
def test_stale_samples_are_those_that_clang_reports_as_discarded(release, edits, merge):
    source = merge.file("app.c", PROBED)

    def compiled(edits, *options):
        bodies = {
            name: "x ? x / 3 : 7 / x" if name in edits else "x" for name in ("INNER", "EDITED")
        }
        defines = (f"-D{name}={body}" for name, body in bodies.items())
        flags = ("-O2", "-g", "-fpseudo-probe-for-profiling", "-S", "-emit-llvm", "-o", "-")
        return clang(release, *flags, *defines, *options, source)

    def samples(name, edits):
        found = re.findall(r'!{i64 -?\d+, i64 (\d+), !"(\w+)"}', compiled(edits).stdout.decode())
        return merge.file(name, PROBED_SAMPLES.format_map({name: each for each, name in found}))

    old, new = samples("old", []), samples("new", edits)
    report = ("-mllvm", "-report-profile-staleness", "-mllvm", "-salvage-stale-profile=false")
    said = compiled(edits, f"-fprofile-sample-use={old}", *report).stderr.decode()
    counts = re.search(r"\((\d+)/(\d+)\) of samples are discarded due to function hash", said)
    assert diff(old, new)["stale"]["share"] == int(counts[1]) / int(counts[2]) > 0


def test_a_front_end_profile_fits_the_build_of_a_newer_clang(tmp_path):
    for release in (19, 22):
        clang(release, *COVERAGE, PROGRAMS / "hashes.c", "-o", tmp_path / str(release))
    assert diff(*raw_profiles(tmp_path / "19", []), tmp_path / "22")["stale"]["share"] == 0


@pytest.mark.parametrize(
    ("kind", "version", "release"),
    [("clang", 14, 14), ("clang", 22, 22), ("rust", "1.78.0", 18), ("rust", "1.95.0", 22)],
)
def test_for_compiler_acts_as_llvm(kind, version, release, merge):
    compiler = tool(kind, version, "clang" if kind == "clang" else "rustc")
    source = DATA / "instr/raw/v10-clang22-ir.profraw"
    assert merge("--llvm=9", "--for-compiler", compiler, source) == merge("--llvm", release, source)
    assert merge("--for-compiler", compiler, "--llvm=16", source)[8] == 9


def test_names_come_back_from_symbols_and_debug_information(tmp_path, merge):
    source = merge.file(
        "app.c",
        "static inline __attribute__((always_inline)) int add(int x) { return x + 1; }\n",
        "__attribute__((noinline)) int list_add(int x) { return add(x); }\n",
        "int main(int count, char **words) { return list_add(count); }\n",
    )
    clang(22, "-O1", "-gline-tables-only", source, "-o", tmp_path / "app")
    named = merge.file("named", "list_add:9:1\n 0: add:8\n  0: 8\nmain:2:1\n 0: 2 list_add:1\n")
    (tmp_path / "hashed").write_bytes(merge("--use-md5", named))
    restore = ("--names-from", tmp_path / "app", tmp_path / "hashed")
    assert merge("--text", *restore) == named.read_bytes()
    merge(*restore)
    use = (f"-fprofile-sample-use={merge.output}", "-S", "-emit-llvm", "-o", "-")
    assert entry_counts(clang(22, "-O1", "-gline-tables-only", *use, source).stdout)["main"] > 0
    listing = merge.file(
        "listing", run(tool("llvm", 22, "llvm-nm"), tmp_path / "app").stdout.decode()
    )
    assert merge("--text", "--names-from", listing, tmp_path / "hashed") == named.read_bytes()
