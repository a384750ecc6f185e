"""Installed outside the checkout, the package runs its main job. Slow, so only when CI is set."""

import os
import shutil
import sys

import pytest

from support import DATA, ROOT, llvm_profdata, run

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="compiles every kernel; set CI")

SITUATION = DATA / "situations" / "mixed-toolchains"


def build_step(*command, cwd):
    """.ci/run has filled the cache of ccache, by building with the same compiler."""
    compiler = "ccache cc" if shutil.which("ccache") else "cc"
    run(*command, cwd=cwd, env={"CC": compiler}, timeout=900)


@pytest.fixture
def repository(tmp_path):
    """The last commit, without anything that a build left in the checkout."""
    run("git", "clone", ROOT, tmp_path / "repository")
    return tmp_path / "repository"


def install_and_merge(requirement, repository):
    folder = repository.parent
    programs = folder / "environment" / "bin"
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    build_step(*pip, "install", requirement, cwd=folder)
    shutil.rmtree(repository)

    run(programs / "profdata", "merge", SITUATION / "raw", "-o", "out", "--llvm=22", cwd=folder)
    found = llvm_profdata(22, "merge", "--text", folder / "out", "-o", "-")
    expected = llvm_profdata(22, "merge", "--text", SITUATION / "expected.proftext", "-o", "-")
    assert found.stdout == expected.stdout
    shown = run(programs / "python", "-m", "profdata", "show", "--covered", "out", cwd=folder)
    assert b"main" in shown.stdout.split()


def test_from_a_wheel_built_from_the_sdist(repository, tmp_path):
    # With neither --sdist nor --wheel, it makes the one and builds the other from it.
    build_step(sys.executable, "-m", "build", "--outdir=dist", repository, cwd=tmp_path)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    install_and_merge(wheel, repository)
