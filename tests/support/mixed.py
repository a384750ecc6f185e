"""Links the two halves of one program, each from its own compiler.

`python -m support.mixed`, run in `tests`, makes the fixtures in `data/mixed` again.
"""

import shutil
import tempfile
from pathlib import Path

from support import DATA, TOOLCHAINS, require, run, tool

MIXED = DATA / "mixed"
_CLANG_FLAGS = {
    "fe": ["-fprofile-instr-generate", "-fcoverage-mapping"],
    "ir": ["-fprofile-generate"],
    "mcdc": ["-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc"],
    "plain": [],
}
_READERS = {"clang9": "9", "rust1.57.0": "13", "clang14": "14", "clang18": "18", "rust1.78.0": "18"}
_READERS |= {"clang22": "22", "rust1.95.0": "22"}

# The kind, the compilers of main.c and of the other half, which is linked first, and the runtime.
FIXTURES = [
    ("fe", "clang9", "clang14", "main", "clang9"),
    ("fe", "clang9", "clang14", "part", "clang14"),
    ("fe", "clang14", "clang22", "main", "clang14"),
    ("fe", "clang14", "rust1.95.0", "part", "rust1.95.0"),
    ("fe", "clang18", "rust1.57.0", "main", "rust1.57.0"),
    ("fe", "clang22", "rust1.57.0", "part", "clang22"),
    ("fe", "clang22", "clang23", "main", "clang22"),
    ("fe", "clang23", "rust1.78.0", "main", "clang23"),
    ("fe", "clang14", "clang18", "main", "clang18"),
    ("ir", "clang9", "clang14", "main", "clang9"),
    ("ir", "clang14", "clang23", "main", "clang14"),
    ("ir", "clang23", "rust1.95.0", "main", "clang23"),
    ("mcdc", "clang18", "clang22", "main", "clang18"),
    ("mcdc", "clang18", "clang22", "main", "clang22"),
    ("mcdc", "clang23", "clang22", "part", "clang23"),
    ("mcdc", "clang14", "clang22", "main", "clang14"),
]


def _toolchain(compiler):
    kind = "rust" if compiler.startswith("rust") else "clang"
    return kind, compiler.removeprefix(kind)


def runtime(compiler):
    kind, version = _toolchain(compiler)
    library = "libprofiler_builtins*.rlib" if kind == "rust" else "libclang_rt.profile-x86_64.a"
    folder = "rustlib" if kind == "rust" else "clang"
    found = list((TOOLCHAINS / f"{kind}-{version}" / "lib" / folder).rglob(library))
    require(found, f"the profile runtime of {compiler}")
    return found[0]


def compile_c(folder, compiler, source, *flags):
    """The source is copied, so that no name holds this machine's paths."""
    shutil.copy(source, folder)
    output = folder / f"{source.stem}-{len(list(folder.glob('*.o')))}.o"
    clang = tool(*_toolchain(compiler), "clang")
    run(clang, "-c", "-fPIC", *flags, source.name, "-o", output, cwd=folder)
    return output


def compile_half(folder, half, compiler, kind):
    family, version = _toolchain(compiler)
    if family == "clang":
        has_mcdc = int(version) >= 18
        flags = _CLANG_FLAGS["fe" if kind == "mcdc" and not has_mcdc else kind]
        return compile_c(folder, compiler, MIXED / f"{half}.c", *flags)
    shutil.copy(MIXED / "part.rs", folder)
    coverage = f"-{'Z' if version == '1.57.0' else 'C'}instrument-coverage"
    flags = ["--crate-type=lib", "--emit=obj", "-Cpanic=abort", "-Coverflow-checks=off"]
    flags.append("-Cprofile-generate" if kind == "ir" else coverage)
    output = folder / f"part-{compiler}-{kind}.o"
    rustc = tool("rust", version, "rustc")
    run(rustc, *flags, "part.rs", "-o", output, cwd=folder, env={"RUSTC_BOOTSTRAP": 1})
    return output


def link(output, compiler, *objects_and_flags):
    linker = shutil.which("cc")
    require(linker, "cc")
    run(linker, *objects_and_flags, "-u__llvm_profile_runtime", runtime(compiler), "-o", output)
    return output


def profile_of(program, name=None):
    """Most runtimes crash on foreign records, after they have written the counters."""
    profile = program.with_name(name or f"{program.name}.profraw")
    run(program, status=None, env={"LLVM_PROFILE_FILE": profile}, cwd=program.parent)
    return profile


def run_pair(folder, kind, main, part, first, runtime_of):
    objects = [compile_half(folder, "main", main, kind), compile_half(folder, "part", part, kind)]
    objects = objects if first == "main" else objects[::-1]
    return profile_of(link(folder / "pair", runtime_of, *objects))


def run_half(folder, kind, half, compiler):
    """Only this half is instrumented, and it has its own runtime."""
    other = compile_half(folder, "part" if half == "main" else "main", "clang22", "plain")
    own = compile_half(folder, half, compiler, kind)
    return profile_of(link(folder / half, compiler, own, other))


def _make_fixtures(folder):
    for case in FIXTURES:
        kind, main, part, *_ = case
        shutil.copy(run_pair(folder, *case), MIXED / f"{'-'.join(case)}.profraw")
        for half, compiler in (("main", main), ("part", part)):
            profile = run_half(folder, kind, half, compiler)
            answer = MIXED / "halves" / f"{kind}-{half}-{compiler}"
            if compiler in _READERS:
                reader = tool("llvm", _READERS[compiler], "llvm-profdata")
                run(reader, "merge", "-text", profile, "-o", f"{answer}.proftext")
            else:
                shutil.copy(profile, f"{answer}.profraw")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _make_fixtures(Path(scratch))
