"""Builds the source distribution and a wheel for each platform into dist/, and audits them.

Zig's C compiler builds for every platform on any Linux or macOS machine, because it carries each
system's C library. setup.py does the compiling, and keeps the objects for the next build.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import abi3info
import ziglang

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
WORK = ROOT / "build" / "wheels"
ZIG = Path(ziglang.__file__).with_name("zig")


class Platform(NamedTuple):
    tag: str
    """The last part of the wheel's name."""
    target: str
    """Zig's name for it, with the oldest system that the tag admits."""


PLATFORMS = {
    "linux-x86_64": Platform("manylinux_2_17_x86_64", "x86_64-linux-gnu.2.17"),
    "linux-aarch64": Platform("manylinux_2_17_aarch64", "aarch64-linux-gnu.2.17"),
    "musl-x86_64": Platform("musllinux_1_2_x86_64", "x86_64-linux-musl"),
    "windows-x86_64": Platform("win_amd64", "x86_64-windows-gnu"),
    "macos-arm64": Platform("macosx_11_0_arm64", "aarch64-macos.11.0"),
    "macos-x86_64": Platform("macosx_10_15_x86_64", "x86_64-macos.10.15"),
}


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, cwd=ROOT, env=os.environ | (env or {}), check=True)


def python_headers() -> Path:
    """This Python's headers, without what is particular to this machine."""
    headers = WORK / "include"
    shutil.copytree(sysconfig.get_path("include"), headers, dirs_exist_ok=True)
    shutil.copy2(Path(__file__).with_name("pyconfig.h"), headers)
    return headers


def windows_import_library() -> Path:
    """Tells the linker that the stable ABI is in python3.dll, which every Python 3 has."""
    exports = [symbol.name for symbol in abi3info.FUNCTIONS]
    exports += [f"{symbol.name} DATA" for symbol in abi3info.DATAS]
    definitions, library = WORK / "python3.def", WORK / "python3.lib"
    definitions.write_text("\n".join(["LIBRARY python3.dll", "EXPORTS", *exports, ""]))
    run(ZIG, "dlltool", "-m", "i386:x86-64", "-d", definitions, "-l", library)
    return library


def cross_settings(platform: Platform) -> dict[str, str]:
    """The environment in which setuptools builds for the platform."""
    compiler = shlex.join([str(ZIG), "cc", "-target", platform.target])
    # A linker would otherwise add the debug information of Zig's own libraries.
    linker = ["-shared", "-s", "-O3"]
    if "windows" in platform.target:
        linker.append(str(windows_import_library()))
    elif "macos" in platform.target:
        linker += ["-undefined", "dynamic_lookup"]
    headers = python_headers().relative_to(ROOT)
    return {
        "_PYTHON_HOST_PLATFORM": platform.tag,
        "CC": compiler,
        "CFLAGS": f"-O3 -DNDEBUG -I{headers}",
        "CPPFLAGS": "",
        "LDSHARED": f"{compiler} {shlex.join(linker)}",
        "LDFLAGS": "",
    }


def build_wheel(platform: Platform) -> Path:
    # setuptools would pack whatever an earlier build left in its staging folder.
    for staged in ROOT.glob(f"build/lib.{platform.tag}-*"):
        shutil.rmtree(staged)
    for outdated in DIST.glob(f"*-{platform.tag}.whl"):
        outdated.unlink()
    build("--wheel", cross_settings(platform))
    [wheel] = DIST.glob(f"*-{platform.tag}.whl")
    return wheel


def build(kind: str, env: dict[str, str] | None = None) -> None:
    run(sys.executable, "-m", "build", kind, "--no-isolation", "--quiet", "-o", DIST, env=env)


def audit(wheel: Path, platform: Platform) -> None:
    """Fail if the wheel needs more of Python, or of Linux, than its name says."""
    run(sys.executable, "-m", "abi3audit", "--strict", wheel)
    if "linux" in platform.target:
        # `show` always succeeds, but `repair` refuses a wheel that cannot have this tag.
        repair = ("repair", "--only-plat", "--plat", platform.tag, "--wheel-dir", WORK / "audited")
        run(sys.executable, "-m", "auditwheel", *repair, wheel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", help=f"of {', '.join(PLATFORMS)}; default: all")
    names = parser.parse_args().platforms or PLATFORMS
    if unknown := set(names) - PLATFORMS.keys():
        parser.error(f"unknown platform: {', '.join(sorted(unknown))}")
    build("--sdist")
    for name in names:
        wheel = build_wheel(PLATFORMS[name])
        audit(wheel, PLATFORMS[name])
        print(wheel.relative_to(ROOT), flush=True)


if __name__ == "__main__":
    main()
