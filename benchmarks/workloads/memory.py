"""The MemProf workload: CPython, whose static library comes with 30 MB of debug information.

The library is only linked with the MemProf runtime, not compiled for it. So the runs record every
allocation with its call stack, but few accesses, which makes no difference to a merge.
"""

from __future__ import annotations

from pathlib import Path
from random import Random

from benchmarks.tools import parallel, run, toolchain

PYTHON = "3.13.12"
RUNS = 20
PROGRAM = "python"
RAW_FOLDER = "runs"
# Like tests, each run does a few of these.
JOBS = (
    "import ast; ast.dump(ast.parse('def f(x): return [y for y in x if y]'))",
    "import collections; collections.Counter('mississippi').most_common()",
    "import fnmatch; fnmatch.filter(['a.py', 'b.c'], '*.py')",
    "import functools; functools.lru_cache(abs)(-1)",
    "import heapq; heapq.nsmallest(3, range(100))",
    "import itertools; list(itertools.permutations(range(4)))",
    "import json; json.loads(json.dumps({'a': [1.5, None]}))",
    "import re; re.findall('[a-z]+|[0-9]{2,}', 'abc 123')",
    "import string; string.Template('$a').substitute(a=1)",
    "import textwrap; textwrap.fill('word ' * 50)",
)
# The library was built against an old C library, whose headers make it call this.
MISSING_SYMBOL = """
.globl __warn_memset_zero_len
__warn_memset_zero_len: ret
.section .note.GNU-stack, ""
"""


def link(home: Path, program: Path, build: Path) -> None:
    (build / "missing.s").write_text(MISSING_SYMBOL)
    [main] = home.glob("lib/python*/config-*/python.o")
    [library] = home.glob("lib/libpython*.nolto.a")
    run(
        *(toolchain("clang", 22) / "clang", "-fmemory-profile", "-no-pie", "-o", program),
        *("-Wl,--build-id", "-Wl,--export-dynamic", build / "missing.s", main),
        *("-Wl,--whole-archive", library, "-Wl,--no-whole-archive", "-lm", "-lutil"),
    )


def make_memprof(out: Path, build: Path) -> None:
    """20 runs of CPython, linked with clang 22's MemProf runtime"""
    home = toolchain("libpython-static", PYTHON).parent
    link(home, out / PROGRAM, build)
    (out / RAW_FOLDER).mkdir()

    def profile(seed: int) -> None:
        log = out / RAW_FOLDER / f"run-{seed:02}"
        run(
            *(out / PROGRAM, "-S", "-B", "-c", "\n".join(Random(seed).sample(JOBS, 3))),
            PYTHONHOME=str(home),
            PYTHONHASHSEED=str(seed),
            PYTHONMALLOC="malloc",
            # The library has no frame pointers.
            MEMPROF_OPTIONS=f"log_path='{log}':fast_unwind_on_malloc=0",
        )
        [written] = log.parent.glob(f"{log.name}.*")
        written.rename(log.with_suffix(".memprofraw"))

    parallel(profile, range(RUNS))
