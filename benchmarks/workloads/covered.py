"""The workloads of `profdata cov`: C++ from a fixed seed, built by clang 22 and run.

Sources, mappings and counts are the same every time. A workload has src/, bin/, raw/, and the
response file `arguments`, which names the executables. All paths are relative to its folder.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from benchmarks.tools import parallel, run, toolchain

SEED = "llvm-cov workloads 1"
COVERAGE = ("-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-compilation-dir=.")
HEADERS = 40
TEMPLATES_PER_HEADER = 12
INLINES_PER_HEADER = 12
HEADERS_PER_UNIT = 4

WORDS = """
access adapter alloc backend binding block buffer cache channel chunk client codec column commit
config context cursor decode device dispatch element encode engine entry event factory field filter
flush frame graph handle header image index layer layout listener manager merge message metric node
option packet parse policy provider query queue range record registry render request resolve route
schema segment session socket source state stream table target task timer token trace update view
""".split()  # noqa: SIM905

BASE = """\
#pragma once
#define CHECK(condition) \\
  do {                   \\
    if (!(condition))    \\
      return 0;          \\
  } while (0)
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LOG(level, value) (verbosity >= (level) && (sink = SMALLER(value, 99u)))
extern volatile unsigned sink, verbosity;
typedef unsigned (*Function)(unsigned);
struct Unit { const Function *functions; unsigned count, popularity; };
"""

# One run is one test: it enters some units and calls a part of each one's functions.
DRIVER = """\
#include "base.h"
volatile unsigned sink, verbosity = 1;
extern const Unit *const units[];
static unsigned long long state;
static unsigned next() {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state >> 33;
}
int main(int, char **argv) {
  for (const char *c = argv[1]; *c; c++) state = (state + *c) * 0x9e3779b97f4a7c15ull;
  for (const Unit *const *unit = units; *unit; unit++) {
    if (next() % 1000 >= (*unit)->popularity) continue;
    for (unsigned i = 0; i < (*unit)->count; i++) {
      unsigned rank = i * 37 % 100;
      if (rank >= 80 || next() % 90 < rank) continue;
      for (unsigned n = 1 + next() % (rank < 2 ? 2000 : rank < 12 ? 40 : 3); n; n--)
        (*unit)->functions[i](next());
    }
  }
}
"""


def seeded(*key: object) -> Random:
    return Random(f"{SEED} {key}")


def clang() -> Path:
    return toolchain("clang", 22) / "clang"


def identifier(rng: Random, number: object) -> str:
    return "".join(word.title() for word in rng.sample(WORDS, 3)) + str(number)


def statements(rng: Random, count: int, depth: int = 1) -> Iterator[str]:
    def condition() -> str:
        tests = [f"(x >> {rng.randrange(24)} & {rng.choice((1, 1, 3, 15))})" for _ in range(3)]
        either = f"{tests[0]} && ({tests[1]} || !{tests[2]})"
        return rng.choice((tests[0], tests[0], f"{tests[0]} && {tests[1]}", either))

    def block() -> list[str]:
        return [f"  {line}" for line in statements(rng, rng.randint(1, 2), depth + 1)]

    for _ in range(count):
        kind = rng.random() if depth < 3 else 1.0
        if kind < 0.16:
            otherwise = ["} else {", *block()] if rng.random() < 0.35 else []
            yield from (f"if ({condition()}) {{", *block(), *otherwise, "}")
        elif kind < 0.24:
            yield from (f"if (x == {rng.randrange(1000)})", "  return 1;")
        elif kind < 0.30:
            yield from (
                f"for (unsigned i = x >> {rng.randrange(24)} & 3; i; i--) {{",
                *block(),
                "}",
            )
        elif kind < 0.32:
            cases = 2 + int(rng.lognormvariate(1, 0.7))
            yield f"switch (x % {cases - 1}) {{"
            for i in range(cases):
                yield from (f"case {i}:", f"  sink = {i};", "  break;")
            yield "}"
        elif kind < 0.37:
            yield f"CHECK(x != {rng.randrange(1000)});"
        elif kind < 0.40:
            yield f"LOG({rng.randint(1, 2)}, x);"
        elif kind < 0.47:
            yield from ("", f"// {' '.join(rng.sample(WORDS, 6)).capitalize()}.")
        elif kind < 0.475:
            yield from ("#ifdef TRACING", "trace(x);", "#endif")
        else:
            yield f"sink = x + {rng.randrange(100)};"


def definition(rng: Random, head: str, calls: Sequence[str] = ()) -> str:
    """A third of all functions are one statement, and a few are hundreds of lines."""
    count = 0 if rng.random() < 0.35 else min(120, 1 + int(rng.lognormvariate(1.1, 0.9)))
    lines = [*statements(rng, count), *(f"sink = {call}(x);" for call in calls), "return x;"]
    return "\n".join([f"{head}(unsigned x) {{", *(f"  {line}" for line in lines), "}\n"])


@dataclass(frozen=True)
class Header:
    """Templates, and inline functions of which a unit uses few: the others get dummy records."""

    name: str
    templates: list[str]
    inlines: list[str]

    def source(self) -> str:
        rng = seeded("header", self.name)
        heads = [f"template <typename Key, typename Value>\nunsigned {n}" for n in self.templates]
        heads += [f"inline unsigned {name}" for name in self.inlines]
        text = "\n".join(definition(rng, head) for head in heads)
        return f'#pragma once\n#include "base.h"\n\nnamespace support {{\n{text}}}\n'


@cache
def headers() -> list[Header]:
    rng = seeded("headers")
    return [
        Header(
            f"support/{rng.choice(WORDS)}_{i}.h",
            [identifier(rng, f"{i}t{j}") for j in range(TEMPLATES_PER_HEADER)],
            [identifier(rng, f"{i}i{j}") for j in range(INLINES_PER_HEADER)],
        )
        for i in range(HEADERS)
    ]


@dataclass(frozen=True)
class Source:
    """One translation unit."""

    folder: str
    name: str
    always_runs: bool = False

    @property
    def path(self) -> str:
        return f"src/{self.folder}/{self.name}.cc"

    def text(self) -> str:
        rng = seeded("unit", self.name)
        used = [headers()[int(HEADERS * rng.random() ** 2)] for _ in range(HEADERS_PER_UNIT)]
        types = [identifier(rng, i) for i in range(4)]
        lines = [*(f'#include "{header.name}"' for header in used), f"\nnamespace {self.name} {{"]
        lines += [f"struct {name};" for name in types]

        def callee() -> str:
            header = rng.choice(used)
            if rng.random() < 0.2:
                return f"support::{header.inlines[int(INLINES_PER_HEADER * rng.random() ** 3)]}"
            key, value = rng.choices([*types, "int", "long", "const char *"], k=2)
            return f"support::{rng.choice(header.templates)}<{key}, {value}>"

        names = [identifier(rng, i) for i in range(rng.randint(20, 140))]
        for name in names:
            head = f"{'static ' if rng.random() < 0.15 else ''}unsigned {name}"
            lines.append(
                definition(rng, head, [callee() for _ in range(rng.choice((0, 0, 0, 1, 2)))])
            )
        popularity = 1000 if self.always_runs else int(1000 * rng.random() ** 2)
        lines.append(f"static const Function all[] = {{{', '.join(names)}}};")
        lines.append(f"extern const Unit unit = {{all, {len(names)}, {popularity}}};\n}}\n")
        return "\n".join(lines)


LIBRARY = [Source(WORDS[i // 10 % len(WORDS)], f"{WORDS[i % 61]}_{i}") for i in range(2000)]
TESTS = [Source("tests", f"test_{i}", always_runs=True) for i in range(300)]


def compile_sources(out: Path, build: Path, sources: Sequence[Source]) -> None:
    """Write the sources under OUT. Objects go to BUILD, where the other workload finds them."""
    objects = build / "covered"
    objects.mkdir(exist_ok=True)
    texts = {"src/base.h": BASE, "src/driver.cc": DRIVER}
    texts |= {f"src/{header.name}": header.source() for header in headers()}
    texts |= {source.path: source.text() for source in sources}
    for path, text in texts.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (out / path).write_text(text)

    def compile_one(path: str) -> None:
        output = objects / f"{Path(path).stem}.o"
        if not output.exists():
            flags = ("-O0", "-w", "-fPIE", "-fno-exceptions", "-Isrc", *COVERAGE)
            run(clang(), *flags, "-c", path, "-o", output, cwd=out)

    parallel(compile_one, [path for path in texts if path.endswith(".cc")])


def link(out: Path, build: Path, name: str, sources: Sequence[Source]) -> None:
    build /= "covered"
    lines = [f"namespace {source.name} {{ extern const Unit unit; }}" for source in sources]
    units = "".join(f"&{source.name}::unit, " for source in sources)
    table = build / f"{name}-units.cc"
    table.write_text("\n".join([BASE, *lines, f"extern const Unit *const units[] = {{{units}0}};"]))
    (out / "bin").mkdir(exist_ok=True)
    objects = ["driver.o", *(f"{source.name}.o" for source in sources)]
    # gold links these many small sections four times as fast as the default linker.
    flags = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []
    flags += ["-w", "-fPIE", "-pie", "-s", "-Wl,--build-id", COVERAGE[0]]
    run(clang(), *flags, table.name, *objects, "-o", out / "bin" / name, cwd=build)


def finish(out: Path, programs: Sequence[str], runs: int) -> None:
    """Run the programs in turn. The name of a profile decides which functions its run calls."""

    def profile(i: int) -> None:
        run(f"bin/{programs[i % len(programs)]}", names[i], cwd=out, LLVM_PROFILE_FILE=names[i])

    names = [f"raw/run-{i:03}.profraw" for i in range(runs)]
    (out / "raw").mkdir()
    parallel(profile, range(runs))
    (out / "arguments").write_text("".join(f"-object=bin/{name}\n" for name in programs))


def make_one_big(out: Path, build: Path) -> None:
    """20 runs of one executable of 23,000 functions, 30% of them template instantiations"""
    _make_application(out, build, LIBRARY[:200])


def make_ten_big(out: Path, build: Path) -> None:
    """one-big with ten times the source"""
    _make_application(out, build, LIBRARY)


def _make_application(out: Path, build: Path, library: Sequence[Source]) -> None:
    compile_sources(out, build, library)
    link(out, build, "application", library)
    finish(out, ["application"], 20)


def make_many_tests(out: Path, build: Path) -> None:
    """100 runs of 30 executables, each with nine tenths of a library of 11,000 functions"""
    _make_tests(out, build, TESTS[:30], 100)


def make_ten_times_the_tests(out: Path, build: Path) -> None:
    """many-tests with ten times the executables and runs"""
    _make_tests(out, build, TESTS, 1000)


def _make_tests(out: Path, build: Path, tests: Sequence[Source], runs: int) -> None:
    library = LIBRARY[:100]
    compile_sources(out, build, [*library, *tests])

    def link_test(test: Source) -> None:
        rng = seeded("link", test.name)
        link(out, build, test.name, [test, *(source for source in library if rng.random() < 0.9)])

    parallel(link_test, tests)
    finish(out, [test.name for test in tests], runs)
