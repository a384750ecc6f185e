"""Builds the source distribution and a wheel for each platform into dist/, and audits them.

Zig's C compiler builds for every platform on one machine, because it carries each system's C
library. setup.py does the compiling, and keeps the objects for the next build.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import abi3info
import ziglang

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
WORK = ROOT / "build" / "wheels"
ZIG = Path(ziglang.__file__).with_name("zig")
PATCHELF = Path(sysconfig.get_path("scripts"), "patchelf")
# Zig takes -O3 to mean -O2 with frame pointers, so the rest is said to Clang directly.
OPTIMISATION = "-O3 -Xclang -O3 -fomit-frame-pointer"


class Platform(NamedTuple):
    name: str
    """What setuptools calls it."""
    target: str
    """Zig's name for it, with the oldest system that the wheel admits."""

    @property
    def tag(self) -> str:
        """The last part of the wheel's name."""
        return self.name.replace("-", "_").replace(".", "_")


PLATFORMS = {
    "linux-x86_64": Platform("manylinux_2_17_x86_64", "x86_64-linux-gnu.2.17"),
    "linux-aarch64": Platform("manylinux_2_17_aarch64", "aarch64-linux-gnu.2.17"),
    "musl-x86_64": Platform("musllinux_1_2_x86_64", "x86_64-linux-musl"),
    "windows-x86_64": Platform("win_amd64", "x86_64-windows-gnu"),
    "macos-arm64": Platform("macosx-11.0-arm64", "aarch64-macos.11.0"),
    "macos-x86_64": Platform("macosx-10.15-x86_64", "x86_64-macos.10.15"),
}
NATIVE = "x86_64-linux-gnu"
# A wheel that would also run on these is fine.
OLDER_TAGS = ("manylinux_2_5_x86_64", "manylinux_2_12_x86_64", "musllinux_1_1_x86_64")


def run(*command: str | Path, env: dict[str, str] | None = None) -> bytes:
    """Run a step, and show its output only if it fails."""
    done = subprocess.run(command, cwd=ROOT, env=os.environ | (env or {}), capture_output=True)
    if done.returncode:
        sys.exit((done.stdout + done.stderr).decode(errors="replace"))
    return done.stdout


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


def build_settings(platform: Platform) -> dict[str, str]:
    """The environment in which setuptools builds for the platform."""
    if platform == PLATFORMS["linux-x86_64"] and sysconfig.get_config_var("SOABI").endswith(NATIVE):
        # Merges take about a fifth longer with Zig's code than with GCC's, so here the wheel gets
        # the code of a local build. Python's own link command may name a folder of this machine.
        return {"_PYTHON_HOST_PLATFORM": platform.name, "LDSHARED": "cc -shared -s"}
    compiler = shlex.join([str(ZIG), "cc", "-target", platform.target])
    # A linker would otherwise add the debug information of Zig's own libraries.
    linker = ["-shared", "-s", "-O3"]
    if "windows" in platform.target:
        linker.append(str(windows_import_library()))
    elif "macos" in platform.target:
        linker += ["-undefined", "dynamic_lookup"]
    headers = python_headers().relative_to(ROOT)
    return {
        "_PYTHON_HOST_PLATFORM": platform.name,
        "CC": compiler,
        "CFLAGS": f"{OPTIMISATION} -DNDEBUG -I{headers}",
        "CPPFLAGS": "",
        "LDSHARED": f"{compiler} {shlex.join(linker)}",
        "LDFLAGS": "",
    }


def build_wheel(platform: Platform) -> Path:
    # setuptools would pack whatever an earlier build left in its staging folder.
    for staged in ROOT.glob(f"build/lib.{platform.name}-*"):
        shutil.rmtree(staged)
    for outdated in DIST.glob(f"*-{platform.tag}.whl"):
        outdated.unlink()
    build("--wheel", build_settings(platform))
    [wheel] = DIST.glob(f"*-{platform.tag}.whl")
    if "musl" in platform.target:
        name_musl_as_alpine_does(wheel)
    return wheel


def name_musl_as_alpine_does(wheel: Path) -> None:
    """Zig links with `libc.so`. musl's loader takes both names, but auditwheel only Alpine's."""
    with TemporaryDirectory() as folder:
        run(sys.executable, "-m", "wheel", "unpack", "--dest", folder, wheel)
        [unpacked] = Path(folder).iterdir()
        libraries = unpacked.rglob("*.so")
        run(PATCHELF, "--replace-needed", "libc.so", "libc.musl-x86_64.so.1", *libraries)
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", DIST, unpacked)


def build(kind: str, env: dict[str, str] | None = None) -> None:
    run(sys.executable, "-m", "build", kind, "--no-isolation", "-o", DIST, env=env)


def audit(wheel: Path, platform: Platform) -> None:
    """Fail if the wheel needs more of Python, or of Linux, than its name says."""
    run(sys.executable, "-m", "abi3audit", "--strict", wheel)
    if "linux" in platform.target:
        found = json.loads(run(sys.executable, "-m", "auditwheel", "show", "--json", wheel))
        if found["overall_tag"] not in (platform.tag, *OLDER_TAGS):
            sys.exit(f"{wheel.name} needs {found['overall_tag']}: {found['external_libs']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", help=f"of {', '.join(PLATFORMS)}; default: all")
    names = parser.parse_args().platforms or PLATFORMS
    if unknown := set(names) - PLATFORMS.keys():
        parser.error(f"unknown platform: {', '.join(sorted(unknown))}")
    WORK.mkdir(parents=True, exist_ok=True)
    build("--sdist")
    for name in names:
        wheel = build_wheel(PLATFORMS[name])
        audit(wheel, PLATFORMS[name])
        print(wheel.relative_to(ROOT), flush=True)


if __name__ == "__main__":
    main()
