"""What the tests share: fixtures' paths, the command, and real toolchains."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support.wine import run_on_linux

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
# pip puts the command into the environment's folder of scripts, or with --user into the user's.
_SCHEMES = map(sysconfig.get_preferred_scheme, ("prefix", "user"))
_SCRIPTS = os.pathsep.join(sysconfig.get_path("scripts", scheme) for scheme in _SCHEMES)
PROFDATA = Path(shutil.which("profdata", path=_SCRIPTS))
TOOLCHAINS = Path(os.environ.get("LLVM_TOOLCHAINS", Path.home() / ".cache" / "llvm-toolchains"))
LLVM_RELEASES = ["3.8", "3.9", *map(str, range(4, 23))]


def run(*command, status=0, stdin=None, cwd=None, env=None, timeout=300):
    """Run a program and check its status, unless that is None. Its output stays bytes."""
    words = [str(word) for word in command]
    options = {"input": stdin or b"", "cwd": cwd, "timeout": timeout}
    if sys.platform == "win32" and Path(words[0]).is_relative_to(TOOLCHAINS):
        done = run_on_linux(words, **options)
    else:
        env = os.environ | {key: str(value) for key, value in (env or {}).items()}
        done = subprocess.run(words, capture_output=True, env=env, **options)
    assert status in (None, done.returncode), done.stderr.decode(errors="replace")
    return done


def profdata(*arguments, **options):
    return run(PROFDATA, *arguments, **options)


def require(present, what):
    """Skip for a user who lacks a tool. CI installs them all, so there it is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def posix_only(what):
    """Marks a test of something that Windows does not have, or gives only to administrators."""
    return pytest.mark.skipif(sys.platform == "win32", reason=f"POSIX only: {what}")


def tool(kind, version, program):
    """A program that `scripts/toolchain KIND VERSION` installs."""
    path = TOOLCHAINS / f"{kind}-{version}" / "bin" / program
    require(path.exists(), f"{kind} {version}")
    return path


def llvm_profdata(release, *arguments, **options):
    return run(tool("llvm", release, "llvm-profdata"), *arguments, **options)
