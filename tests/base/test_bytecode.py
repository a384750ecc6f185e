import compileall
import shutil
import sys
from pathlib import Path

import pytest

import profdata
from support import run

PRELUDE = "from profdata._base.kernels import bytecode; bytecode.load_directly()\n"
# Only Python's own loader sets `__cached__`.
SHOWS_LOADER = """
import profdata._base.text as text
print("usual" if hasattr(text, "__cached__") else "direct", text.counted(2, "file"))
"""
SHOWS_PLACES = """
import os
from profdata._base import inner
from profdata._base.inner import member
for module, path in (inner, *inner.__path__), (member, member.__file__):
    loader = "usual" if hasattr(module, "__cached__") else "direct"
    print(os.path.abspath(path), module.__package__, loader)
"""
IMPORTS_ON_THREADS = """
from concurrent.futures import ThreadPoolExecutor
def load(_):
    from profdata._base import slow
    return slow.LAST
with ThreadPoolExecutor(4) as threads:
    print(len(set(threads.map(load, range(4)))))
"""
FAILS_TWICE = """
for _ in range(2):
    try:
        import profdata._base.broken
    except ZeroDivisionError:
        print("failed")
"""


@pytest.fixture
def base(tmp_path):
    """A copy of `profdata._base` without bytecode."""
    package, copy = Path(profdata.__file__).parent, tmp_path / "profdata"
    shutil.copytree(package / "_base", copy / "_base", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(package / "__init__.py", copy)
    return copy / "_base"


def printed(base, script):
    done = run(sys.executable, "-B", "-c", PRELUDE + script, cwd=base.parents[1])
    return done.stdout.decode().split()


def test_compiled_code_is_used_only_while_its_source_is_unchanged(base):
    assert printed(base, SHOWS_LOADER) == ["usual", "2", "files"]
    compileall.compile_dir(base, quiet=1)
    assert printed(base, SHOWS_LOADER) == ["direct", "2", "files"]
    with (base / "text.py").open("a") as source:
        source.write("counted = lambda *_: 'changed'\n")
    assert printed(base, SHOWS_LOADER) == ["usual", "changed"]


def test_a_package_and_its_members_know_their_places(base):
    (base / "inner").mkdir()
    (base / "inner" / "__init__.py").touch()
    (base / "inner" / "member.py").touch()
    compileall.compile_dir(base, quiet=1)
    assert printed(base, SHOWS_PLACES) == [
        *(str(base / "inner"), "profdata._base.inner", "direct"),
        *(str(base / "inner" / "member.py"), "profdata._base.inner", "direct"),
    ]


def test_a_name_may_be_of_a_subclass_of_str(base):
    script = "print(__import__(type('Name', (str,), {})('os')).__name__)"
    assert printed(base, script) == ["os"]


def test_threads_get_one_module_and_only_when_it_is_whole(base):
    (base / "slow.py").write_text("import time\ntime.sleep(0.2)\nLAST = object()\n")
    compileall.compile_dir(base, quiet=1)
    assert printed(base, IMPORTS_ON_THREADS) == ["1"]


def test_a_module_that_fails_is_not_kept(base):
    (base / "broken.py").write_text("1 / 0\n")
    compileall.compile_dir(base, quiet=1)
    assert printed(base, FAILS_TWICE) == ["failed", "failed"]
