"""Generated C++: translation units, and the programs that are linked from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from benchmarks.workloads.names import mangled_names, seeded

FUNCTIONS_PER_UNIT = 250
INLINE_FUNCTIONS_PER_UNIT = 30

PRELUDE = """\
typedef void (*Function)(unsigned);
struct Unit { const Function *functions; unsigned count, popularity; };
extern volatile unsigned sink;
extern char from[4096], to[4096];
"""

# One run is one test: it enters some units, calls a few functions in each, and loops on fewer.
DRIVER = """\
volatile unsigned sink;
char from[4096], to[4096];
static unsigned long long state;
static unsigned next() {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state >> 33;
}
int main(int, char **argv) {
  for (const char *c = argv[1]; *c; c++) state = (state + *c) * 0x9e3779b97f4a7c15ull;
  for (const Unit *unit : units) {
    if (next() % 1000 >= unit->popularity) continue;
    for (unsigned i = 0; i < unit->count; i++) {
      unsigned rank = i * 37 % 100;
      if (rank >= 65 || next() % 70 < rank) continue;
      for (unsigned n = 1 + next() % (rank < 2 ? 2000 : rank < 12 ? 40 : 3); n; n--)
        unit->functions[i](next());
    }
  }
}
"""


def function_body(rng: Random, callbacks: int) -> str:
    """Half of all functions have one counter, the mean is about five, and a few have hundreds."""
    branches = 0 if rng.random() < 0.5 else min(600, 1 + int(rng.lognormvariate(1.3, 1.15)))
    statements = ["sink = x;"]
    if branches > 40:
        cases = "".join(f"case {i}: sink = {i}; break;" for i in range(branches - 10))
        statements.append(f"switch (x % {branches // 2}) {{{cases}}}")
        branches = 10
    for _ in range(branches):
        kind, bits = rng.random(), f"(x >> {rng.randrange(24)})"
        if kind < 0.35:
            statements.append(f"if (x == {rng.randrange(1000)}) return;")
        elif kind < 0.76:
            statements.append(f"if ({bits} & {rng.choice((1, 3, 15))}) sink = 1;")
        elif kind < 0.86:
            statements.append(f"for (unsigned i = {bits} & 15; i; i--) sink = i;")
        elif kind < 0.96 and callbacks:
            targets = min(callbacks, rng.choice((1, 1, 1, 2, 2, 3, 8)))
            first = rng.randint(0, callbacks - targets)
            statements.append(f"callbacks[{first} + {bits} % {targets}](x);")
        else:
            statements.append(f"__builtin_memcpy(to, from, {bits} & {rng.choice((3, 24, 1023))});")
    return " ".join(statements)


def definition(linkage: str, name: str, symbol: str, body: str) -> str:
    signature = f"{linkage} void {name}(unsigned x)"
    return f'{signature} asm("{symbol}");\n{signature} {{ {body} }}'


@cache
def header_functions() -> list[str]:
    """Inline functions: every unit that uses one names it, and the linker keeps one copy."""
    rng = seeded("header")
    return [
        definition("inline", f"h{i}", symbol, function_body(rng, callbacks=0))
        for i, symbol in enumerate(mangled_names("base", 1000))
    ]


@dataclass(frozen=True)
class Unit:
    """One translation unit."""

    name: str
    size: int = FUNCTIONS_PER_UNIT
    always_runs: bool = False

    def source(self) -> str:
        rng = seeded("unit", self.name)
        callbacks = min(24, self.size // 2)
        lines = [PRELUDE]
        for i, symbol in enumerate(mangled_names(self.name, self.size)):
            if i == callbacks:
                targets = ", ".join(f"f{j}" for j in range(callbacks))
                lines.append(f"static Function callbacks[] = {{{targets}}};")
            linkage = "static" if rng.random() < 0.15 else ""
            body = function_body(rng, callbacks if i >= callbacks else 0)
            lines.append(definition(linkage, f"f{i}", symbol, body))
        header = header_functions()
        uses = self.size * INLINE_FUNCTIONS_PER_UNIT // FUNCTIONS_PER_UNIT
        inline = sorted({int(len(header) * rng.random() ** 3) for _ in range(uses)})
        lines += [header[i] for i in inline]
        table = [f"f{i}" for i in range(self.size)] + [f"h{i}" for i in inline]
        popularity = 1000 if self.always_runs else int(1000 * rng.random() ** 2)
        lines.append(f"static const Function all[] = {{{', '.join(table)}}};")
        lines.append(f"extern const Unit {self.name} = {{all, {len(table)}, {popularity}}};\n")
        return "\n".join(lines)


def library(name: str, functions: int) -> list[Unit]:
    return [Unit(f"{name}{i}") for i in range(functions // FUNCTIONS_PER_UNIT)]


def main_source(units: Sequence[Unit]) -> str:
    names = [unit.name for unit in units]
    return (
        f"{PRELUDE}extern const Unit {', '.join(names)};\n"
        f"static const Unit *units[] = {{&{', &'.join(names)}}};\n{DRIVER}"
    )
