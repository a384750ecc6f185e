"""Builds one small program for correlation, and for other systems."""

import shutil

from support import DATA, TOOLCHAINS, require
from support.mixed import compile_c, link, profile_of

FOLDER = DATA / "correlation"
OPTION = {"debug-info": "--debug-info", "binary": "--binary-file"}
IR = ["-fprofile-generate", "-mllvm", "-disable-vp"]
COVERAGE = ["-fprofile-instr-generate", "-fcoverage-mapping"]
MCDC = [*COVERAGE, "-fcoverage-mcdc"]


def correlated(source, clang=22):
    if source is None:
        return []
    flag = "-debug-info-correlate" if clang < 18 else f"-profile-correlate={source}"
    return ["-g", "-mllvm", flag]


def objects(folder, sources, flags, clang=22):
    """`sources` says, for main.cpp and part.cpp, where the records go."""
    shutil.copy(FOLDER / "shared.h", folder)
    return [
        compile_c(folder, f"clang{clang}", FOLDER / name, *flags, *correlated(source, clang))
        for name, source in zip(("main.cpp", "part.cpp"), sources, strict=True)
    ]


def build(folder, name, sources, flags=IR, clang=22, build_id="sha1"):
    """The binary and the profile of one run."""
    parts = objects(folder, sources, flags, clang)
    binary = link(folder / name, f"clang{clang}", f"-Wl,--build-id={build_id}", *parts)
    return binary, profile_of(binary)


def lld():
    """The linker for every format that comes with Rust."""
    linkers = list((TOOLCHAINS / "rust-1.95.0" / "lib" / "rustlib").glob("*/bin/rust-lld"))
    require(linkers, "rust 1.95.0")
    return linkers[0]
