"""The records of a binary that never ran are those of its profile, with every count zero."""

import random

import pytest

import profdata
from profdata._base.diagnostics import ProfileError
from profdata._instr.formats.correlation.expected import expected_profile
from profdata._instr.model.kinds import flag_names
from support import DATA, run, tool
from support.correlation import COVERAGE, FOLDER, IR, MCDC, build, lld
from support.instr import parse_file
from support.mixed import compile_c, link, profile_of

VALUES = ["-fprofile-generate"]
SOURCE = """
int twice(int n) { return n > 1 && n < 9 ? 2 * n : 0; }
int (*volatile chosen)(int) = twice;
int main(int count, char **words) {
  __builtin_memcpy(words[0], words[0] + 1, count - 1);
  return chosen(count);
}
"""
# What the Windows runtime puts around the records and the names.
MARKERS = """
#define MARK(name, n, part) __attribute__((section(part), aligned(n % 8 ? 1 : 8))) char name[n]
MARK(a, 64, ".lprfd$A") = {0}; MARK(b, 64, ".lprfd$Z") = {0};
const MARK(c, 1, ".lprfn$A") = {0}; const MARK(d, 1, ".lprfn$Z") = {0};
MARK(e, 1, ".lprfc$A") = {0}; MARK(f, 1, ".lprfc$Z") = {0};
MARK(g, 1, ".lprfb$A") = {0}; MARK(h, 1, ".lprfb$Z") = {0};
"""


def of_binary(path):
    """The flags, and for each function the numbers of counters, bitmap bytes and sites by kind."""
    model = expected_profile(str(path), pytest.fail)
    records = model.records
    assert not any([*records.counters, *records.bitmaps, *records.values])
    functions = {}
    for row in range(len(records)):
        counters, bitmap, sites = (
            range(starts[row], starts[row + 1])
            for starts in (records.counter_starts, records.bitmap_starts, records.site_starts)
        )
        key = (records.names[records.name[row]].decode(), records.hash[row])
        functions[key] = (len(counters), len(bitmap), [records.site_kinds[each] for each in sites])
    assert len(functions) == len(records)
    return set(flag_names(model.flags)), functions


def shapes(parsed):
    return {
        key: (len(found[0]), len(found[1]), [kind for kind in found[2] for _ in found[2][kind]])
        for key, found in parsed.items()
        if isinstance(key, tuple)
    }


def of_run(merge, profile):
    return set(profdata.read(profile).flags), shapes(merge.records(profile))


def compiled(folder, text, *flags, clang=22):
    source = folder / "sources" / "program.c"
    source.parent.mkdir(exist_ok=True)
    source.write_text(text)
    return compile_c(folder, f"clang{clang}", source, *flags)


@pytest.mark.parametrize(
    ("clang", "flags"),
    [
        (9, VALUES),
        (14, COVERAGE),
        (17, [*VALUES, "-mllvm", "-pgo-instrument-entry"]),
        (18, MCDC),
        (19, [*VALUES, "-mllvm", "-pgo-block-coverage"]),
        (22, [*VALUES, "-mllvm", "-pgo-temporal-instrumentation"]),
        (22, ["-O2", "-fcs-profile-generate"]),
        (22, [*COVERAGE, "-mllvm", "-enable-single-byte-coverage"]),
        (23, MCDC),
        (23, VALUES),
    ],
)
def test_elf_with_and_without_symbols(merge, tmp_path, clang, flags):
    unit = compiled(tmp_path, SOURCE, *flags, clang=clang)
    binary = link(tmp_path / "program", f"clang{clang}", "-pie", unit)
    stripped = link(tmp_path / "stripped", f"clang{clang}", "-s", "-no-pie", unit)
    assert of_binary(binary) == of_binary(stripped) == of_run(merge, profile_of(binary))


@pytest.mark.parametrize(
    "sources", [("binary", "binary"), ("debug-info", "debug-info"), (None, "debug-info")]
)
def test_builds_for_correlation(merge, tmp_path, sources):
    _, profile = build(tmp_path, "ordinary", (None, None))
    assert of_binary(build(tmp_path, "program", sources)[0]) == of_run(merge, profile)


def test_constants_that_look_like_the_version_and_flags(tmp_path):
    others = "const unsigned long others[] = {10 | 0x11UL << 56, 8 | 5UL << 56, 10 | %dUL << 56};"

    def stripped(flags, last):
        unit = compiled(tmp_path, SOURCE + others % last, *flags)
        return link(tmp_path / "program", "clang22", "-s", unit)

    assert of_binary(stripped(["-fprofile-instr-generate"], 1))[0] == set()
    assert of_binary(stripped(VALUES, 3))[0] == {"ir"}
    warnings = []
    assert expected_profile(str(stripped(VALUES, 5)), warnings.append).flag_names == ("ir",)
    assert [each.code for each in warnings] == ["kind-assumed"]


def test_rust(merge, tmp_path):
    (tmp_path / "main.rs").write_text('fn main() { println!("{:?}", std::env::args().last()) }')
    run(tool("rust", "1.95.0", "rustc"), "-O", "-Cprofile-generate", "main.rs", cwd=tmp_path)
    assert of_binary(tmp_path / "main") == of_run(merge, profile_of(tmp_path / "main"))


@pytest.mark.parametrize("flags", [VALUES, MCDC], ids=["ir", "mcdc"])
def test_windows(tmp_path, flags):
    target = ["--target=x86_64-pc-windows-msvc", "-fno-pic"]
    units = [compiled(tmp_path, SOURCE, *flags, *target), compiled(tmp_path, MARKERS, *target)]
    options = ["/entry:main", "/subsystem:console", "/nodefaultlib", "/force:unresolved"]
    run(lld(), "-flavor", "link", *options, *units, "/opt:noref", "/out:program.exe", cwd=tmp_path)
    on_linux = link(tmp_path / "program", "clang22", compiled(tmp_path, SOURCE, *flags))
    assert of_binary(tmp_path / "program.exe") == of_binary(on_linux)


def test_a_windows_build_for_correlation():
    assert of_binary(FOLDER / "windows.exe") == (
        set(),
        shapes(parse_file(FOLDER / "windows.proftext")),
    )


@pytest.mark.parametrize("flags", [VALUES, [*IR, "-g", "-mllvm", "-profile-correlate=debug-info"]])
def test_macos(tmp_path, flags):
    binary = tmp_path / "for-macos"
    unit = compiled(tmp_path, SOURCE, *flags, "--target=arm64-apple-macos11")
    options = ["-arch", "arm64", "-platform_version", "macos", "11", "11"]
    run(lld(), "-flavor", "darwin", *options, "-undefined", "dynamic_lookup", unit, "-o", binary)
    if "-g" in flags:
        with pytest.raises(ProfileError, match="has no profile records"):
            of_binary(binary)
        run(tool("llvm", "22", "dsymutil"), binary)
    on_linux = link(tmp_path / "program", "clang22", compiled(tmp_path, SOURCE, *flags))
    assert of_binary(binary) == of_binary(on_linux)
    assert of_binary(binary)[0] == {"ir"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("objects/elf-i386.o", "an object file"),
        ("objects/gcc-dwarf5.debug", "not instrumented"),
        ("correlation/binary.debug", "only a debug file"),
    ],
)
def test_files_that_cannot_serve(name, words):
    with pytest.raises(ProfileError, match=words):
        of_binary(DATA / name)


def test_damage_gives_only_profile_errors():
    content = (FOLDER / "windows.exe").read_bytes()
    chance = random.Random(1)
    refused = 0
    for _ in range(200):
        damaged = bytearray(content)
        for _ in range(3):
            damaged[chance.randrange(-3000, 1000)] = chance.choice([0, 0x7F, 0xFF])
        try:
            expected_profile("program", lambda _: None, content=bytes(damaged))
        except ProfileError as problem:
            assert problem.diagnostic.file == "program"
            refused += 1
    assert refused
