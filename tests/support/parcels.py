"""The demo's project, as five compilers built and ran it.

`python -m support.parcels`, in `tests/`, writes its `builds/` again.
"""

import re
import shutil
import tempfile
from pathlib import Path

from support import DATA, run
from support.compilers import COVERAGE, clang, rustc

PARCELS = DATA / "parcels"
# For each build, the arguments of each of its tests.
TESTS = {
    "clang-14": {"local": ["4051"]},
    "clang-19": {"fragile": ["4051", "f"], "national": ["8001"]},
    "clang-22": {"express": ["8001", "f", "x"]},
    "rust-1.78.0": {"valid-number": ["1234561"]},
    "rust-1.95.0": {"short-number": ["123"]},
}
# A compiler signs its work with the name or address of whoever packaged it.
_PACKAGER = rb"\((https?://|conda-)[^)\0]*\)"
_KEPT = ("__llvm_covmap", "__llvm_covfun", "__llvm_prf_names", ".note.gnu.build-id", ".comment")


def _compile(build, folder):
    kind, release = build.split("-")
    recorded = f"/ci/{build}/parcels"
    program = folder / ("quote" if kind == "clang" else "track")
    if kind == "rust":
        flags = ("-Cinstrument-coverage", f"--remap-path-prefix={folder}={recorded}")
        rustc(release, *flags, "--crate-name=track", "tracking/main.rs", "-o", program, cwd=folder)
        return program
    flags = [*COVERAGE, f"-fcoverage-compilation-dir={recorded}", "-Wl,--build-id"]
    flags += ["-fcoverage-mcdc"] if int(release) >= 18 else []
    sources = ("rates/price.cpp", "rates/zones.cpp", "tests/quote.cpp")
    clang(release, *flags, "-fno-exceptions", *sources, "-o", program, cwd=folder)
    return program


def _write_build(build, scratch):
    folder = shutil.copytree(PARCELS, scratch / build, ignore=shutil.ignore_patterns("builds"))
    program = _compile(build, folder)
    target = PARCELS / "builds" / build
    target.mkdir(parents=True)
    for test, arguments in TESTS[build].items():
        run(program, *arguments, env={"LLVM_PROFILE_FILE": target / f"{test}.profraw"})
    kept = target / program.name
    run("objcopy", "--strip-all", *(f"--only-section={name}" for name in _KEPT), program, kept)
    content = re.sub(_PACKAGER, lambda found: b" " * len(found[0]), kept.read_bytes())
    kept.write_bytes(content)
    kept.chmod(0o644)


if __name__ == "__main__":
    shutil.rmtree(PARCELS / "builds", ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        for each in TESTS:
            _write_build(each, Path(scratch))
