"""Addresses to frames, beside llvm-symbolizer, on what clang, gcc and rustc write."""

import json
import pickle
import random
import shutil

import pytest

from profdata._objects.dwarf import symbolizer as module
from profdata._objects.dwarf.symbolizer import Symbolizer
from profdata._objects.opening import open_object
from support import DATA, require, run, tool
from support.objects import OBJECTS, dwarf_sections, elf_with, read_debug_info

SOURCES = ("inlined.cpp", "other.cpp")


def system(program):
    path = shutil.which(program)
    require(path, program)
    return path


def build(folder, compiler, *flags):
    for name in (*SOURCES, "inlined.h"):
        shutil.copy(OBJECTS / name, folder)
    driver = system("g++") if compiler == "gcc" else tool("clang", compiler, "clang")
    run(driver, "-c", "-O2", "-fPIC", "-fno-exceptions", *flags, *SOURCES, cwd=folder)
    link = flags if compiler == "gcc" else ()
    run(system("cc"), "-O2", *link, "inlined.o", "other.o", "-o", "program", cwd=folder)
    return folder / "program"


def code_addresses(binary):
    with open_object(str(binary)) as file:
        code = file.section(".text")
    return range(code.address, code.address + code.size)


def ours(binary, addresses, warn=pytest.fail):
    found = Symbolizer(str(binary)).frames_of(addresses, warn)
    return {
        address: [
            (each.function.decode(), each.declaration_line, each.file.decode(), *each[3:5])
            for each in frames
        ]
        for address, frames in found.items()
        if frames and frames[0].function
    }


def theirs(binary, addresses):
    """Without the symbol table, from which llvm-symbolizer would take the outermost names."""
    bare = binary.with_name("bare")
    run(tool("llvm", "22", "llvm-objcopy"), "--strip-all", "--keep-section=.debug_*", binary, bare)
    lines = run(
        tool("llvm", "22", "llvm-symbolizer"),
        *("--no-demangle", "--relativenames", "--output-style=JSON", f"--obj={bare}"),
        stdin="\n".join(map(hex, addresses)).encode(),
    ).stdout.splitlines()
    keys = ("FunctionName", "StartLine", "FileName", "Line", "Column")
    return {
        address: [tuple(frame[key] for key in keys) for frame in frames]
        for address, frames in zip(addresses, (json.loads(x)["Symbol"] for x in lines), strict=True)
        if frames[0]["FunctionName"]
    }


@pytest.mark.parametrize(
    "command",
    [
        "9 -g",
        "14 -gdwarf-2",
        "22 -gdwarf-4 -ffunction-sections",
        "22 -gdwarf-5 -ffunction-sections",
        "22 -g -gdwarf64 -fdebug-types-section",
        "22 -g -fbasic-block-sections=all",
        "22 -g -mllvm -minimize-addr-in-v5=Form",
        "22 -gline-tables-only -fdebug-info-for-profiling",
        "22 -gdwarf-4 -gsplit-dwarf -ffunction-sections",
        "22 -gdwarf-5 -gsplit-dwarf",
        "gcc -gdwarf-4",
        "gcc -gdwarf-5 -gz",
        "gcc -g -flto",
        "gcc -gdwarf-4 -gsplit-dwarf",
        "gcc -gdwarf-5 -gsplit-dwarf -fdebug-types-section",
    ],
)
def test_frames_are_those_of_llvm(tmp_path, command):
    binary = build(tmp_path, *command.split())
    addresses = code_addresses(binary)
    found = ours(binary, addresses)
    assert found == theirs(binary, addresses)
    assert max(map(len, found.values())) >= 4


def test_rust(tmp_path):
    (tmp_path / "main.rs").write_text('fn main() { println!("{:?}", std::env::args().last()) }')
    run(tool("rust", "1.95.0", "rustc"), "-g", "-O", "main.rs", cwd=tmp_path)
    addresses = code_addresses(tmp_path / "main")[::97]
    found = ours(tmp_path / "main", addresses)
    assert found == theirs(tmp_path / "main", addresses)
    assert len(found) > 1000


@pytest.mark.parametrize("version", [4, 5])
def test_split_units_are_found_in_a_package_and_beside_a_moved_binary(tmp_path, version):
    (tmp_path / "built").mkdir()
    binary = build(tmp_path / "built", "22", f"-gdwarf-{version}", "-gsplit-dwarf")
    addresses = code_addresses(binary)
    expected = ours(binary, addresses)
    run(tool("llvm", "22", "llvm-dwp"), "-e", binary, "-o", tmp_path / "program.dwp")
    moved = binary.parent.rename(tmp_path / "moved") / "program"
    assert ours(moved, addresses) == expected
    assert ours(shutil.copy(moved, tmp_path), addresses) == expected
    shutil.copy(moved.with_name("other.dwo"), moved.with_name("inlined.dwo"))
    warnings = []
    assert ours(moved, addresses, warnings.append) != expected
    assert [each.code for each in warnings] == ["missing-debug-file"]
    assert warnings[0].message.endswith(": inlined.dwo")


@pytest.mark.parametrize(
    ("flags", "spoilt"),
    [(["-gmlt"], True), (["-gmlt", "-fdebug-info-for-profiling"], False), (["-g"], False)],
)
def test_line_tables_only(tmp_path, flags, spoilt):
    binary = build(tmp_path, "22", *flags)
    found = Symbolizer(str(binary)).frames_of(code_addresses(binary), pytest.fail)
    assert {frame.line_tables_only for frames in found.values() for frame in frames} == {spoilt}


def test_only_the_units_that_are_needed_are_decoded_once(tmp_path, monkeypatch):
    binary = build(tmp_path, "22", "-g")
    frames = ours(binary, code_addresses(binary))
    wanted = [address for address, chain in frames.items() if chain[-1][0] == "_Z5otheri"]
    decoded, original = [], module._UnitFrames
    monkeypatch.setattr(module, "_UnitFrames", lambda *each: decoded.append(1) or original(*each))
    symbolizer = pickle.loads(pickle.dumps(Symbolizer(str(binary))))
    apart = {each: symbolizer.frames_of([each], pytest.fail)[each] for each in [*wanted, 1]}
    assert (len(decoded), apart[1]) == (1, ())
    assert apart == Symbolizer(str(binary)).frames_of([1, *wanted], pytest.fail)


def test_damage_gives_only_profile_errors(tmp_path):
    chance = random.Random(1)
    refused = 0
    for sections in (
        dwarf_sections(OBJECTS / "clang-dwarf4.debug"),
        dwarf_sections(OBJECTS / "gcc-dwarf5.debug"),
        dwarf_sections(DATA / "correlation" / "debug-info.debug"),
    ):
        assert read_debug_info(elf_with(sections), tmp_path)
        for _ in range(150):
            damaged = [bytearray(each) for each in sections]
            for section in chance.choices([each for each in damaged if each], k=2):
                section[chance.randrange(len(section))] = chance.choice([0, 1, 0x7F, 0x80, 0xFF])
            refused += not read_debug_info(elf_with(damaged), tmp_path)
    assert 0 < refused < 450
