"""Raw profiles whose records are kept in the binary."""

import pickle
import random
import shutil
import struct

import pytest

from profdata._base.diagnostics import ProfileError
from profdata._cli.main import main
from profdata._core.settings import Settings
from profdata._instr.formats.correlation import correlator as correlation
from profdata._instr.formats.correlation.binaries import read_binaries
from profdata._instr.formats.correlation.correlator import Correlator
from profdata._instr.settings import InstrMerging
from profdata._objects.opening import open_object
from profdata._pipeline.decode import Decoder
from support import DATA, llvm_profdata, profdata, run, tool
from support.correlation import COVERAGE, FOLDER, IR, MCDC, OPTION, build, lld, objects
from support.instr import counters_of, parse, parse_file
from support.mixed import link, profile_of


def ordinary(merge, folder, flags=IR, clang=22):
    return merge.records(build(folder, "ordinary", (None, None), flags, clang)[1])


def by_llvm(*arguments):
    return parse(llvm_profdata("22", "merge", "-text", *arguments).stdout.decode())


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    return {source: build(folder, source, (source, source)) for source in OPTION}


@pytest.mark.parametrize("source", OPTION)
def test_recorded_answers(merge, source):
    found = merge.records(OPTION[source], FOLDER / f"{source}.debug", FOLDER / f"{source}.profraw")
    assert found == parse_file(FOLDER / f"{source}.proftext")
    assert merge.messages == ""


def test_windows(merge):
    found = merge.records("--binary-file", FOLDER / "windows.exe", FOLDER / "windows.profraw")
    assert (found, merge.messages) == (parse_file(FOLDER / "windows.proftext"), "")


def universal(*slices):
    rows, body = b"", b""
    for cpu, content in slices:
        rows += struct.pack(">5I", cpu, 0, 8 + 20 * len(slices) + len(body), len(content), 0)
        body += content
    return struct.pack(">II", 0xCAFEBABE, len(slices)) + rows + body


@pytest.mark.parametrize("form", ["file", "bundle", "universal"])
def test_macos(merge, tmp_path, form):
    content = (FOLDER / "macos.debug").read_bytes()
    if form == "universal":
        for_arm = content[:4] + struct.pack("<II", 0x100000C, 0) + content[12:]
        content = universal((0x1000007, content), (0x100000C, for_arm))
    bundle = tmp_path / "program.dSYM"
    file = bundle / "Contents" / "Resources" / "DWARF" / "program"
    file.parent.mkdir(parents=True)
    assert "no objects found" in merge.error("--debug-info", bundle, FOLDER / "macos.profraw")
    file.write_bytes(content)
    given = file if form == "file" else f"{bundle}/"
    found = merge.records("--debug-info", given, FOLDER / "macos.profraw")
    assert (found, merge.messages) == (parse_file(FOLDER / "macos.proftext"), "")
    if form == "bundle":
        listing = ["show", "-show-format=yaml", "-debug-info", bundle]
        assert profdata(*listing).stdout == llvm_profdata("22", *listing).stdout


@pytest.mark.parametrize(("clang", "version"), [(17, 4), (22, 4), (22, 5)])
def test_split_dwarf(merge, tmp_path, clang, version):
    expected = ordinary(merge, tmp_path, clang=clang)
    flags = [*IR, f"-gdwarf-{version}", "-gsplit-dwarf"]
    binary, profile = build(tmp_path, "program", ("debug-info", "debug-info"), flags, clang)
    assert (merge.records("--debug-info", binary, profile), merge.messages) == (expected, "")
    listing = profdata("show", "-show-format=yaml", "-debug-info", binary).stdout
    assert b"File:            part.cpp" in listing
    run(tool("llvm", "22", "llvm-dwp"), "-e", binary, "-o", tmp_path / "packed")
    (part,) = tmp_path.glob("part*.dwo")
    part.unlink()
    merge("--debug-info", binary, profile)
    assert f"{part.name} [missing-debug-file]" in merge.messages
    assert "[counts-left-out]" in merge.messages
    (tmp_path / "packed").rename(f"{binary}.dwp")
    assert (merge.records("--debug-info", binary, profile), merge.messages) == (expected, "")
    assert profdata("show", "-show-format=yaml", "-debug-info", binary).stdout == listing


def test_a_program_with_systemtap_notes_and_no_build_id(merge, tmp_path):
    notes = tmp_path / "notes.s"
    notes.write_text('.section .note.stapsdt,"",@note\n.long 8, 4, 3\n.asciz "stapsdt"\n.long 7\n')
    parts = objects(tmp_path, ("binary", "binary"), IR)
    binary = link(tmp_path / "program", "clang22", "-Wl,--build-id=none", notes, *parts)
    found = merge.records("--binary-file", binary, profile_of(binary))
    assert found == ordinary(merge, tmp_path)


def test_options_that_have_no_effect_in_llvm_either(merge):
    given = ["--binary-file", FOLDER / "binary.debug", FOLDER / "binary.profraw"]
    assert merge("--correlate=", *given) == merge(*given)
    plain = profdata("show", FOLDER / "binary.proftext").stdout
    assert profdata("show", "--debug-file-directory=x", FOLDER / "binary.proftext").stdout == plain


def test_without_the_binary_the_options_are_named(merge):
    assert "--debug-info or --binary-file" in merge.error(FOLDER / "binary.profraw")


@pytest.mark.parametrize("source", OPTION)
def test_same_bytes_as_llvm(merge, programs, tmp_path, source):
    binary, profile = programs[source]
    arguments = [f"{OPTION[source]}={binary}", profile, profile]
    llvm_profdata("22", "merge", *arguments, "-o", tmp_path / "theirs")
    assert merge("--llvm=22", *arguments) == (tmp_path / "theirs").read_bytes()


@pytest.mark.parametrize(
    ("clang", "source", "flags"),
    [
        (14, "debug-info", IR),
        (17, "debug-info", [*IR, "-O2"]),
        (18, "debug-info", [*IR, "-gdwarf-4"]),
        (18, "binary", MCDC),
        (19, "debug-info", [*COVERAGE, "-gdwarf64"]),
        (19, "binary", [*IR, "-mllvm", "-pgo-block-coverage"]),
        (22, "debug-info", [*IR, "-mllvm", "-pgo-temporal-instrumentation"]),
        (23, "debug-info", MCDC),
        (23, "binary", MCDC),
    ],
)
def test_equals_an_ordinary_build(merge, tmp_path, clang, source, flags):
    expected = ordinary(merge, tmp_path, flags, clang)
    binary, profile = build(tmp_path, "program", (source, source), flags, clang)
    assert merge.records(OPTION[source], binary, profile) == expected
    assert merge.messages == ""


def test_bitmaps_that_debug_information_does_not_describe_are_reported(merge, tmp_path):
    binary, profile = build(tmp_path, "program", ("debug-info", "debug-info"), MCDC)
    assert merge.records("--debug-info", binary, profile) == by_llvm("-debug-info", binary, profile)
    assert "left out 1 non-zero MC/DC bitmap byte" in merge.messages


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_debug_file(merge, programs, tmp_path, method):
    binary, profile = programs["debug-info"]
    packed = tmp_path / "packed.debug"
    program = tool("clang", "22", "objcopy")
    run(program, "--only-keep-debug", f"--compress-debug-sections={method}", binary, packed)
    assert b"Num Counters" not in packed.read_bytes()
    assert merge.records("--debug-info", packed, profile) == by_llvm("-debug-info", binary, profile)
    listing = ["show", "-show-format=yaml", "-debug-info"]
    assert profdata(*listing, packed).stdout == llvm_profdata("22", *listing, binary).stdout


@pytest.mark.parametrize("source", OPTION)
@pytest.mark.parametrize(("target", "order"), [("i686", "<"), ("powerpc", ">")])
def test_32_bit_binaries(merge, tmp_path, source, target, order):
    """No runtime for these is packaged, so the profile is made here: counters 1, 2, 3..."""
    parts = objects(tmp_path, (source, source), [*IR, f"--target={target}-linux-gnu"])
    binary, profile = tmp_path / "program", tmp_path / "program.profraw"
    run(lld(), "-flavor", "gnu", "-e", "main", *parts, "-o", binary)
    with open_object(str(binary)) as elf:
        count = elf.section("__llvm_prf_cnts").size // 8
    words = [0xFF6C70726F665281, 10 | 1 << 56, 0, 0, 0, count, *[0] * 9, 2, *range(1, count + 1)]
    profile.write_bytes(struct.pack(f"{order}{len(words)}Q", *words))
    found = merge.records(OPTION[source], binary, profile)
    counts = sorted(each for counters in counters_of(found).values() for each in counters)
    assert counts == list(range(1, count + 1))
    if order == "<":
        assert found == by_llvm(OPTION[source], binary, profile)


def test_each_profile_finds_its_binary(merge, programs):
    arguments = [f"{OPTION[source]}={binary}" for source, (binary, _) in programs.items()]
    arguments += ["--debug-info", FOLDER / "debug-info.debug", FOLDER / "debug-info.profraw"]
    found = counters_of(merge.records(*arguments, *(profile for _, profile in programs.values())))
    once = counters_of(by_llvm("-binary-file", *programs["binary"]))
    recorded = counters_of(parse_file(FOLDER / "debug-info.proftext"))
    assert found["_Z4parti"] == [2 * count for count in once["_Z4parti"]] == [14]
    assert found.keys() == once.keys() | recorded.keys()


def test_each_module_of_a_file_finds_its_binary(merge, tmp_path):
    program, part = objects(tmp_path, ("debug-info", "binary"), COVERAGE)
    library = link(tmp_path / "libpart.so", "clang22", "-shared", "-Wl,--build-id", part)
    binary = link(tmp_path / "program", "clang22", "-Wl,--build-id", program, library)
    profile = profile_of(binary)
    found = merge.records("--debug-info", binary, "--binary-file", library, profile)
    assert found == ordinary(merge, tmp_path, COVERAGE)
    assert "the profile has build ID" in merge.error("--debug-info", binary, profile)


def test_another_build_is_refused(merge, programs, tmp_path):
    rebuilt, _ = build(tmp_path, "rebuilt", ("binary", "binary"), build_id="0xabcdef01")
    message = merge.error("--binary-file", rebuilt, programs["binary"][1])
    assert f"but {rebuilt} has abcdef01 [binary-mismatch]" in message


def test_without_build_ids_only_one_binary_may_fit(merge, tmp_path):
    binary, profile = build(tmp_path, "program", ("binary", "binary"), build_id="none")
    other, _ = build(tmp_path, "other", ("binary", "binary"), MCDC, build_id="none")
    twin = shutil.copy(binary, tmp_path / "twin")
    found = merge.records("--binary-file", other, "--binary-file", binary, profile)
    assert found == by_llvm("-binary-file", binary, profile)
    assert "no binary that was named has its" in merge.error("--binary-file", other, profile)
    assert "could come from any" in merge.error(
        "-binary-file", twin, "-binary-file", binary, profile
    )


@pytest.mark.parametrize(
    ("clang", "sources"),
    [
        (14, ("debug-info", None)),
        (14, (None, "debug-info")),
        (22, ("debug-info", None)),
        (22, (None, "binary")),
        (22, ("binary", "debug-info")),
    ],
)
def test_objects_of_several_modes_in_one_binary(merge, tmp_path, clang, sources):
    expected = ordinary(merge, tmp_path, clang=clang)
    binary, profile = build(tmp_path, "program", sources, clang=clang)
    options = [f"{OPTION[source]}={binary}" for source in sources if source]
    assert merge.records(*options, profile) == expected
    assert merge.messages == ""
    if main(["merge", *options[1:], str(profile), "-o", str(tmp_path / "partial")]) == 0:
        merge(*options[1:], profile)
        assert "[counts-left-out]" in merge.messages
    else:
        assert "[needs-binary]" in merge.error(*options[1:], profile)


def test_ordinary_profiles_merge_alongside(merge, tmp_path):
    binary, profile = build(tmp_path, "partly", (None, "binary"), COVERAGE)
    whole = DATA / "situations" / "killed-test" / "whole-1.profraw"
    assert merge.records("--binary-file", binary, whole) == merge.records(whole)
    assert "[binary-mismatch]" in merge.error("--binary-file", FOLDER / "binary.debug", profile)


def filed_by_build_id(binary, folder):
    with open_object(str(binary)) as elf:
        digits = elf.build_id().hex()
    place = folder / ".build-id" / digits[:2] / f"{digits[2:]}.debug"
    place.parent.mkdir(parents=True)
    return shutil.copy(binary, place)


@pytest.mark.parametrize("source", OPTION)
def test_directories(merge, programs, tmp_path, source):
    binary, profile = programs[source]
    options = [f"-correlate={source}"]
    options += [f"-debug-file-directory={tmp_path / name}" for name in ("empty", "store")]
    assert "Missing build ID: " in merge.error(*options, profile)
    filed_by_build_id(binary, tmp_path / "store")
    assert merge.records(*options, profile) == by_llvm(*options, profile)
    assert "Expected --correlate" in merge.error(*options[1:], profile)
    assert "Expected --debug-file-directory" in merge.error(options[0], profile)


def test_a_binary_is_decoded_once_for_all_threads(merge, programs, tmp_path, monkeypatch):
    decoded = []
    monkeypatch.setattr(
        correlation,
        "read_binaries",
        lambda *given: decoded.append(given[0]) or read_binaries(*given),
    )
    filed = filed_by_build_id(programs["binary"][0], tmp_path)
    named = programs["debug-info"][0]
    options = ["-j=4", "-correlate=binary", "-debug-file-directory", tmp_path, "-debug-info", named]
    found = merge.records(*options, *[profile for _, profile in programs.values()] * 20)
    assert counters_of(found)["_Z4parti"] == [7 * 40]
    assert decoded == [str(named), str(filed)]


@pytest.mark.parametrize("source", OPTION)
def test_another_process_needs_no_access_to_the_binary(tmp_path, source):
    binary = shutil.copy(FOLDER / f"{source}.debug", tmp_path / "binary")
    sent = pickle.dumps(Correlator([(str(binary), source)], lambda _: None))
    binary.unlink()
    content = memoryview((FOLDER / f"{source}.profraw").read_bytes())
    [model] = Decoder(settings=Settings(InstrMerging(pickle.loads(sent)))).decode(
        content, "file", pytest.fail
    )
    expected = counters_of(parse_file(FOLDER / f"{source}.proftext")).values()
    assert sorted(model.tables[0].counters) == sorted(each for row in expected for each in row)


@pytest.mark.parametrize(("most", "shown"), [(2, 2), (0, 6)])
def test_warnings_about_debug_information_are_limited(programs, tmp_path, most, shown):
    """With the section of counters moved, six of the seven entries point outside it."""
    binary, _ = programs["debug-info"]
    with open_object(str(binary)) as elf:
        _, address, size, *_ = elf.section("__llvm_prf_cnts")
    content = binary.read_bytes()
    at = content.rindex(struct.pack("<Q", address))
    moved = tmp_path / "moved"
    moved.write_bytes(content[:at] + struct.pack("<Q", address - size + 8) + content[at + 8 :])
    option = f"-max-debug-info-correlation-warnings={most}"
    said = profdata("show", "-debug-info", moved, option).stderr.decode()
    assert said.count("CounterPtr out of range for function") == shown
    assert ("Suppressed 4 additional warnings" in said) == (most == 2)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\xcf\xfa\xed\xfe" + bytes(60), "could not find section (__llvm_prf_cnts)"),
        (b"MZ" + bytes(62), "the PE file is damaged"),
        (b"#!/bin/sh\n", "not recognized as a valid object file"),
        (b"\x7fELF\x02\x01\x01", "the ELF file is damaged"),
        ((FOLDER / "debug-info.debug").read_bytes(), "could not find section (__llvm_covdata)"),
    ],
    ids=["mach-o", "coff", "script", "cut", "other-mode"],
)
def test_files_that_cannot_serve(merge, tmp_path, content, words):
    (tmp_path / "binary").write_bytes(content)
    message = merge.error("--binary-file", tmp_path / "binary", FOLDER / "binary.profraw")
    assert message.startswith(f"error: {tmp_path / 'binary'}: ")
    assert words in message


@pytest.mark.parametrize("source", OPTION)
def test_damaged_binaries_give_only_profile_errors(tmp_path, source):
    content = (FOLDER / f"{source}.debug").read_bytes()
    profile = memoryview((FOLDER / f"{source}.profraw").read_bytes())
    with open_object(str(FOLDER / f"{source}.debug")) as elf:
        wanted = elf.content(".debug_info" if source == "debug-info" else "__llvm_covdata")
    places = [*range(64), *range(content.index(wanted), content.index(wanted) + len(wanted))]
    chance = random.Random(1)
    refused = 0
    for place in chance.sample(places, 60):
        damaged = bytearray(content)
        damaged[place] ^= 1 << chance.randrange(8)
        (tmp_path / "binary").write_bytes(damaged)
        try:
            correlator = Correlator([(str(tmp_path / "binary"), source)], lambda _: None)
            Decoder(settings=Settings(InstrMerging(correlator))).decode(
                profile, "file", lambda _: None
            )
        except ProfileError:
            refused += 1
    assert refused


@pytest.mark.parametrize("flags", [["-O2"], ["-gdwarf-4"]], ids=" ".join)
def test_show_prints_what_llvm_prints(tmp_path, flags):
    binary, _ = build(tmp_path, "program", ("debug-info", "debug-info"), [*COVERAGE, *flags])
    for options in ([], ["-detailed-summary"], ["-show-format=yaml"], ["-show-format=json"]):
        arguments = ["show", f"-debug-info={binary}", *options]
        ours, theirs = (
            profdata(*arguments, status=None),
            llvm_profdata("22", *arguments, status=None),
        )
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
