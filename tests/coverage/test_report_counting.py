"""The one definition of `profdata coverage`, on real compilers' output."""

import importlib.util
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from support import llvm_profdata, require, run
from support.compilers import COVERAGE, clang, llvm_cov
from support.reports import summed_lines, tally

HALVES = """\
template <typename T> int half(T x) {
  if (x > 0)
    return 1;
  return 2;
} volatile int three = 3;
int main() {
  auto never = [] { return three; }; auto once = [] { return 4; };
  return half(1) + half(-1L) + once() == 7 ? 0 : never();
}
"""

MACROS = """\
#define BOTH(a, b) ((a) && (b))
#define GETTER(name) static int name(void) { return 0; }
GETTER(first) GETTER(second)
int main(int count, char **words) {
  int one = BOTH(count > 1, count > 2);
  int two = BOTH(count > 5, count > 6);
  do { one++; } while (0);
  return count > 2 ? first() : second();
}
"""


def test_instantiations_cover_a_template_together(project):
    project.write("halves.cpp", HALVES)
    project.build(22, "build/halves", "halves.cpp")
    [file] = project.json("build")["files"]
    assert file["missing"] == []
    assert tally(file["totals"], "lines") == (9, 9)
    assert tally(file["totals"], "branches") == (3, 4)
    assert [(each["name"], each["line"], each["count"]) for each in file["functions"]] == [
        ("int half<int>(int)", 1, 2),
        ("main", 6, 1),
        ("main::$_1::operator()() const", 7, 0),
        ("main::$_0::operator()() const", 7, 1),
    ]
    assert tally(file["totals"], "regions") == (8, 10)

    llvm_profdata(22, "merge", "build/halves-0.profraw", "-o", "halves.profdata")
    theirs = llvm_cov("export", "-format=lcov", "build/halves", "-instr-profile=halves.profdata")
    assert [*summed_lines(theirs.stdout.decode()).values()] == [dict(file["lines"])]
    assert b"BRH:2\n" in theirs.stdout


DISCARDING = """\
template <int N> int pick(int x) {
  if constexpr (N) {
    return 1;
  }
  x += 2;
  auto never = [x] {
    return x;
  };
  return x > 9 ? never() : 0;
}
template <int N> int late(int x) {
  auto never = [x] {
    return x;
  };
  if constexpr (N) x++; else x--;
  return x > 9 ? never() : 0;
}
"""


def test_an_instantiation_that_never_ran_hides_no_code_that_another_ran(project):
    """llvm-cov shows line 5 as missed: the innermost region there is one of `pick<1>`."""
    project.write("pick.h", DISCARDING)
    calls = {"a": "pick<0>(1) + late<0>(1)", "b": "count > 5 ? pick<1>(1) : late<1>(1)"}
    for name, call in calls.items():
        main = f'#include "pick.h"\nint main(int count, char **) {{ return {call}; }}\n'
        project.write(f"{name}.cpp", main)
        project.build(22, f"{name}/test", "-fno-exceptions", f"{name}.cpp")
        project.coverage(name, "--lcov", f"{name}.lcov")
    whole = project.files("a", "b", "--by-test")
    assert whole["pick.h"]["missing"] == [[2, 4], [7, 8], [13, 14]]
    assert 5 in whole["pick.h"]["tests"]["test-0"]
    assert {line for line, *_, count in whole["pick.h"]["regions"] if not count} == {
        2,
        6,
        9,
        12,
        16,
    }
    assert project.files("b", "a", "--by-test") == whole
    assert lines_and_functions(project.files("a.lcov", "b.lcov")) == lines_and_functions(whole)


INLINE = """\
struct Box {
  int value;
  Box(int x)
      : value(x + 1)
  {
    // A comment.

    value++;
  }
};
inline int twice(int x) {
  /* Two
     lines. */
#ifdef EXTRA
  x = 3;
#endif
  return 2 * x;
}
inline int never_used() {
  // It counts, as in llvm-cov's view of the source.
  return 1;
}
inline int both(int x) {
#ifdef OTHER
  x = x ? 1 : 0;
#endif
  return x;
}
"""


def test_a_program_that_does_not_use_an_inline_function_adds_no_lines_to_it(project):
    project.write("box.h", INLINE)
    programs = {
        "uses": ("twice(Box(1).value) - 6 + both(0)", []),
        "sees": ("both(0)", ["-DOTHER"]),
        "extra": ("count > 5 ? twice(1) : 0", ["-DEXTRA"]),
    }
    for name, (result, flags) in programs.items():
        main = f'#include "box.h"\nint main(int count, char **) {{ return {result}; }}\n'
        project.write(f"{name}.cpp", main)
        project.build(22, f"{name}/test", "-fno-exceptions", *flags, f"{name}.cpp")
        project.coverage(name, "--lcov", f"{name}.lcov")
    for names, missing in (("sees uses", [[19, 22]]), ("extra sees uses", [[14, 16], [19, 22]])):
        whole = project.files(*names.split())
        assert whole["box.h"]["missing"] == missing
        assert tally(whole["box.h"]["totals"], "functions") == (3, 4)
        sharded = project.files(*(f"{name}.lcov" for name in names.split()))
        assert lines_and_functions(sharded) == lines_and_functions(whole)


def test_a_constructor_counts_once_wherever_the_compilers_start_it(project):
    project.write("box.h", INLINE)
    project.write("box.cpp", '#include "box.h"\nint main() { return Box(1).value - 3; }\n')
    for release in (14, 22):
        project.build(release, f"{release}/test", "-fno-exceptions", "box.cpp")
    first, *others = project.files("14", "22")["box.h"]["functions"]
    assert (first, len(others)) == ({"name": "Box::Box(int)", "line": 4, "count": 2}, 3)
    inputs = ["14/test", "-object=22/test", "-instr-profile=14/test-0.profraw"]
    assert "FNF:4\nFNH:1\n" in project.profdata("cov", "export", "-format=lcov", *inputs).out


def test_cov_lists_a_function_that_the_first_binary_only_sees_where_llvm_cov_does(project):
    project.write("idle.h", "inline void idle() {}\ninline int busy(int x) { return x ? 0 : 1; }\n")
    for name, call in (("a", ""), ("b", "if (count > 5) idle();")):
        main = f"int main(int count, char **) {{ {call} return busy(count); }}"
        project.write(f"{name}.cpp", f'#include "idle.h"\n{main}\n')
        project.build(22, name, f"{name}.cpp")
    llvm_profdata(22, "merge", "a-0.profraw", "b-0.profraw", "-o", "all.profdata")
    words = ("export", "a", "-object=b", "-instr-profile=all.profdata")
    assert project.profdata("cov", *words).out == llvm_cov(*words).stdout.decode()


def test_a_function_that_changed_after_its_run_cannot_pass_a_gate(project):
    main = "int main(void) { return pick(0); }\n"
    project.write("pick.c", f"int pick(int x) {{ return x; }}\n{main}")
    project.build(22, "build/pick", "pick.c")
    project.write("pick.c", f"int pick(int x) {{ if (x) x++; return x; }}\n{main}")
    project.build(22, "build/pick", "pick.c", runs=())
    done = project.coverage("build", "--fail-under=100", status=2)
    assert "mismatched data: pick in build/pick" in done.err
    assert "they count as not covered" in done.err
    assert project.files("build")["pick.c"]["lines"] == [[1, 0], [2, 1]]


def test_each_use_of_a_macro_has_its_own_branches_and_decisions(project):
    project.write("macros.c", MACROS)
    project.build(22, "build/macros", "-fcoverage-mcdc", "macros.c", runs=[(), "a", "ab"])
    [file] = project.json("build")["files"]
    sides = [(line, side, count) for line, _, _, _, side, count in file["branches"]]
    assert sides == [
        *[(5, 0, 2), (5, 1, 1), (5, 0, 1), (5, 1, 1)],
        *[(6, 0, 0), (6, 1, 3), (6, 0, 0), (6, 1, 0)],
        *[(7, 1, 3), (8, 0, 1), (8, 1, 2)],
    ]
    covered = [
        (each["place"][0], [condition["covered"] for condition in each["conditions"]])
        for each in file["decisions"]
    ]
    assert covered == [(5, [True, True]), (6, [False, False])]
    assert tally(file["totals"], "mcdc") == (2, 4)


def test_five_compilers_give_the_sum_of_their_own_reports(parcels):
    whole = parcels.files()
    alone = [parcels.files(build) for build in sorted(Path("builds").iterdir())]
    for path, file in whole.items():
        parts = [dict(files[path]["lines"]) for files in alone if path in files]
        lines = {line for part in parts for line in part}
        assert dict(file["lines"]) == {at: sum(part.get(at, 0) for part in parts) for at in lines}
    assert [each["count"] for each in whole["rates/price.cpp"]["functions"]] == [2392, 2392, 0]
    assert tally(whole["tracking/number.rs"]["totals"], "functions") == (2, 3)


def test_two_builds_make_an_mcdc_pair_that_neither_has(parcels):
    def conditions(*builds):
        [decision] = parcels.files(*builds)["rates/price.cpp"]["decisions"]
        return [each["covered"] for each in decision["conditions"]]

    assert conditions("builds/clang-19") == conditions("builds/clang-22") == [False] * 3
    assert conditions("builds/clang-19", "builds/clang-22") == [True, True, False]


def test_a_region_of_one_rust_release_is_covered_where_another_ran_its_code(parcels):
    def missed(*builds):
        regions = parcels.files(*builds)["tracking/number.rs"]["regions"]
        return {line for line, *_, count in regions if not count}

    assert missed("builds/rust-1.95.0") == {5, 6, 7, 8, 9, 10, 11}
    assert missed("builds/rust-1.78.0", "builds/rust-1.95.0") == {5, 9, 10, 11}


def lines_and_functions(files):
    """A line's count is that of its busiest region, so only whether it ran is the same."""
    return {
        path: ([(line, count > 0) for line, count in file["lines"]], file["functions"])
        for path, file in files.items()
    }


def test_shards_through_lcov_give_the_same_lines_functions_and_branches(parcels):
    Path("shards").mkdir()
    for build in Path("builds").iterdir():
        parcels.coverage(build, "--lcov", f"shards/{build.name}.lcov")
    whole, sharded = parcels.files(), parcels.files("shards")
    assert lines_and_functions(sharded) == lines_and_functions(whole)
    for path in ("rates/bounds.h", "rates/zones.cpp"):
        assert sharded[path]["totals"]["branches"] == whole[path]["totals"]["branches"]


def test_shards_agree_on_functions_that_share_a_line_or_have_other_names(project):
    project.write(
        "common.h",
        "#define TEST(name) static int name() { return 0; }\n"
        "template <typename T> int f(T, int) { return [] { return 0; }(); }\n"
        "inline int g(int, int) { return 0; } inline int g(int, char) { return 0; }\n",
    )
    for name, calls in (("a", "f(1, 1) + g(1, 1)"), ("b", "f(1L, 1) + g(1, 'c')")):
        text = f'#include "common.h"\nTEST({name})\nint main() {{ return {name}() + {calls}; }}\n'
        project.write(f"{name}.cpp", text)
        project.build(22, f"{name}/test", f"{name}.cpp")
        project.coverage(name, "--lcov", f"{name}.lcov")
    whole = project.files("a", "b")
    assert tally(whole["common.h"]["totals"], "functions") == (5, 5)
    for order in (("a.lcov", "b.lcov"), ("b.lcov", "a.lcov")):
        assert lines_and_functions(project.files(*order)) == lines_and_functions(whole)


def test_gcc_joins_in_through_lcov(project):
    require(shutil.which("lcov") and shutil.which("gcc"), "lcov")
    project.write(
        "both.c",
        "int pick(int count)\n{\n  if (count > 1)\n    return 0;\n  return count - 1;\n}\n"
        "int main(int count, char **words) { return pick(count); }\n",
    )
    project.build(22, "clang/both", "both.c")
    Path("gcc").mkdir()
    run("gcc", "--coverage", project.folder / "both.c", "-o", "both", cwd="gcc")
    run("gcc/both", "word")
    run("lcov", "-q", "--capture", "--directory", "gcc", "-o", "gcc/both.info")
    assert project.files("clang")["both.c"]["missing"] == [[4, 4]]
    file = project.files("clang", "gcc")["both.c"]
    assert file["missing"] == []
    assert [(each["name"], each["count"]) for each in file["functions"]] == [
        ("pick", 2),
        ("main", 2),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="it builds an extension for Linux")
def test_half_of_a_real_projects_tests_on_each_of_two_compilers(project):
    """zope.interface's package holds its C source and its tests."""
    require(importlib.util.find_spec("zope"), "zope.interface")
    package = Path(importlib.util.find_spec("zope.interface").origin).parent
    source = shutil.copy(package / "_zope_interface_coptimizations.c", "speedups.c")
    modules = ["adapter", "declarations", "interface", "sorting"]

    def build(release, name):
        ignored = shutil.ignore_patterns("*.so", "*.c")
        copy = shutil.copytree(package, Path(name, "zope", "interface"), ignore=ignored)
        library = copy / "_zope_interface_coptimizations.so"
        headers = (f"-isystem{sysconfig.get_path('include')}", "-idirafter/usr/include")
        clang(release, *COVERAGE, "-shared", "-fPIC", *headers, source, "-o", library)
        return library

    def run_tests(name, folder, chosen):
        script = f"import unittest, zope; zope.__path__ = ['{name}/zope']; unittest.main(None)"
        tests = (f"zope.interface.tests.test_{module}" for module in chosen)
        run(sys.executable, "-c", script, *tests, env={"LLVM_PROFILE_FILE": f"{folder}/%p.profraw"})

    def covered(*inputs):
        return {line: count > 0 for line, count in project.files(*inputs)[source]["lines"]}

    old, new = build(19, "clang-19"), build(22, "clang-22")
    run_tests("clang-19", "first", modules[:1])
    run_tests("clang-22", "second", modules[1:])
    for half in (modules[:1], modules[1:]):
        run_tests("clang-22", "all", half)
    whole = covered(new, "all")
    assert sum(whole.values()) > 800
    assert covered(old, "first") != whole != covered(new, "second")
    assert covered(old, new, "first", "second") == whole


def test_markers(project):
    project.write(
        "marked.c",
        """\
// LCOV_EXCL_START
int unused(int x) { return x ? 1 : 2; }
int used(void) { return 0; } // LCOV_EXCL_STOP
int main(int count, char **words) {
  if (count > 5 && count < 9) // LCOV_EXCL_BR_LINE
    return 1; // LCOV_EXCL_LINE
  // LCOV_EXCL_BR_START
  count += count > 7 ? 1 : 0;
  // LCOV_EXCL_BR_STOP
  return count > 8 ? 1 : used();
}
""",
    )
    project.build(19, "build/marked", "-fcoverage-mcdc", "marked.c")
    [file] = project.json("build", "--by-test")["files"]
    assert [line for line, _ in file["lines"]] == [3, 4, 5, 8, 10, 11]
    assert file["tests"] == {"marked-0": [3, 4, 5, 8, 10, 11]}
    assert [each["name"] for each in file["functions"]] == ["used", "main"]
    assert {line for line, *_ in file["branches"]} == {10}
    assert {line for line, *_ in file["regions"]}.isdisjoint({2, 6})
    assert file["decisions"] == []

    project.write("marked.c", re.sub(r"LCOV_EXCL_STOP", "", Path("marked.c").read_text()))
    done = project.coverage("build", status=1)
    assert "marked.c: LCOV_EXCL_START has no STOP" in done.err
