"""Builds and runs small programs with real compilers."""

import re

from support import ROOT, run, tool

PROGRAMS = ROOT / "tests" / "real" / "programs"
COVERAGE = ("-fprofile-instr-generate", "-fcoverage-mapping")
GENERATE = {"front-end": "-fprofile-instr-generate", "ir": "-fprofile-generate"}
# By default, compilers say nothing of a function that has no profile.
STRICT_CLANG = (
    *("-Wprofile-instr-missing", "-Wprofile-instr-out-of-date", "-Wprofile-instr-unprofiled"),
    *("-mllvm", "-pgo-warn-missing-function"),
)


def clang(release, *arguments, **options):
    return run(tool("clang", release, "clang"), *arguments, **options)


def rustc(release, *arguments, **options):
    return run(tool("rust", release, "rustc"), "-Clinker=cc", *arguments, **options)


def llvm_cov(*arguments, **options):
    return run(tool("llvm", 22, "llvm-cov"), *arguments, **options)


def raw_profiles(program, *runs):
    """Run a program once with each list of arguments, and return the profiles that it wrote."""
    paths = [program.with_name(f"{program.name}-{i}.profraw") for i in range(len(runs))]
    for path, arguments in zip(paths, runs, strict=True):
        run(program, *arguments, env={"LLVM_PROFILE_FILE": path})
    return paths


def clang_uses(release, profile, source, *flags, **options):
    """Compile to IR. The source is named without its folder, which static functions' names hold."""
    use = (f"-fprofile-use={profile}", *STRICT_CLANG, "-S", "-emit-llvm", "-o", "-")
    return clang(release, *use, *flags, source.name, cwd=source.parent, **options)


def rustc_uses(release, profile, source):
    use = (f"-Cprofile-use={profile}", "-Cllvm-args=-pgo-warn-missing-function")
    return rustc(release, "-O", *use, "--emit=llvm-ir", "-o", "-", source.name, cwd=source.parent)


def functions_in(ir):
    """Each defined function's text, by name."""
    definitions = re.finditer(r"^define [^@]*@([\w.$]+)\(.*?^}", ir.decode(), re.M | re.S)
    return {match[1]: match[0] for match in definitions}


def entry_counts(ir):
    """How often each defined function ran, as the compiler read it; None without a profile."""
    counts = dict(re.findall(r'^(!\d+) = !{!"function_entry_count", i64 (\d+)', ir.decode(), re.M))
    nodes = {
        name: re.search(r"!prof (!\d+).* {\n", text) for name, text in functions_in(ir).items()
    }
    return {name: node and int(counts[node[1]]) for name, node in nodes.items()}


def line_counts(lcov):
    """The counts in an lcov report, by file name and line."""
    files = re.findall(r"^SF:(?:.*/)?([^/\n]+)\n((?:.*\n)*?)end_of_record", lcov, re.M)
    return {
        name: {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", body, re.M)}
        for name, body in files
    }
