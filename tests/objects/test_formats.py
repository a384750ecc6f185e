"""Every format of object file, through the one interface, beside LLVM's own readers."""

import random
import re
import shutil
import struct

import pytest

from profdata._base.diagnostics import ProfileError
from profdata._objects.opening import (
    HEAD_SIZE,
    architectures_of,
    is_object,
    objects_in,
    open_object,
)
from support import DATA, run, tool
from support.objects import OBJECTS, read_everything

# The format, architecture, pointer size, whether it is big-endian, and whether it is linked.
FIXTURES = {
    "elf-i386.o": ("ELF", "i386", 4, False, False),
    "elf-powerpc.o": ("ELF", "ppc", 4, True, False),
    "elf-s390x.o": ("ELF", "s390x", 8, True, False),
    "macho-arm64.o": ("Mach-O", "arm64", 8, False, False),
    "coff-i686.o": ("COFF", "i386", 4, False, False),
    "coff-x86_64.o": ("COFF", "x86_64", 8, False, False),
    "program.exe": ("PE", "x86_64", 8, False, True),
    "program.wasm": ("Wasm", "wasm32", 4, False, True),
}
ELF = DATA / "correlation" / "debug-info.debug"
SOURCE = "int one(int x) { return x ? 1 : 2; }\nint two(void) { return one(2); }\n"


def llvm(program, *arguments, **options):
    return run(tool("llvm", "22", f"llvm-{program}"), *arguments, **options).stdout.decode()


def compiled(folder, target, name="unit.o", source=SOURCE):
    flags = ["-fprofile-instr-generate", "-fcoverage-mapping"]
    flags += ["-mllvm", "-enable-name-compression=false", f"--target={target}"]
    clang = tool("clang", "22", "clang")
    run(clang, "-c", *flags, "-xc", "-", "-o", folder / name, stdin=source.encode())
    return folder / name


def refusal(path, arch=None, content=None):
    with pytest.raises(ProfileError) as caught:
        for each in objects_in(str(path), arch, content=content):
            each.content("__llvm_covmap")
    return caught.value.diagnostic


@pytest.mark.parametrize("name", FIXTURES)
@pytest.mark.parametrize("in_memory", [False, True])
def test_fixtures(name, in_memory):
    content = (OBJECTS / name).read_bytes()
    assert is_object(content[:HEAD_SIZE])
    with open_object(str(OBJECTS / name), content=content if in_memory else None) as found:
        facts = found.format, found.architecture, found.pointer_size, found.big_endian
        assert (*facts, found.is_linked) == FIXTURES[name]
        section = found.section("__llvm_covmap")
        units = found.read(section)
        # The fourth word of a unit is its version, less one.
        assert 2 <= struct.unpack_from(">I" if found.big_endian else "<I", units, 12)[0] <= 6
        assert content[found.place(section, 0) :].startswith(units)
        assert found.read(section, 4, 8) == units[4:12]
        assert found.read(section, len(units) - 1, 8) == units[-1:]
        assert found.content("__llvm_prf_names")
        assert found.content("absent") == b""


@pytest.mark.parametrize("name", [each for each in FIXTURES if "wasm" not in each])
def test_sections_are_those_that_llvm_lists(name):
    rows = re.findall(r"^ *\d+ (\S+) +(\w+) (\w+)", llvm("objdump", "-h", OBJECTS / name), re.M)
    with open_object(str(OBJECTS / name)) as found:
        for spelled in {row[0] for row in rows if "cov" in row[0]}:
            theirs = [(int(a, 16), int(b, 16)) for each, a, b in rows if each == spelled]
            assert [(each.size, each.address) for each in found.sections(spelled)] == theirs


@pytest.mark.parametrize(
    ("target", "function_sections"),
    [
        ("x86_64-linux-gnu", 2),
        ("aarch64-pc-windows-msvc", 2),
        ("wasm32-wasi", 2),
        ("i386-darwin", 1),
    ],
)
def test_unlinked_objects(tmp_path, target, function_sections):
    with open_object(str(compiled(tmp_path, target))) as found:
        assert not found.is_linked
        assert len(found.sections("__llvm_covfun")) == function_sections
        assert found.content("__llvm_prf_names") == b"\x07\x00one\x01two"


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "x86_64-pc-windows-msvc"])
def test_more_sections_than_16_bits_can_count(tmp_path, target):
    flags = '"dr",discard,s{0}\ns{0}:' if "windows" in target else '"a",@progbits,unique,{0}'
    source = "".join(f".section many_parts,{flags.format(n)}\n.long {n}\n" for n in range(66_000))
    output = tmp_path / "big.o"
    llvm("mc", f"-triple={target}", "-filetype=obj", "-o", output, stdin=source.encode())
    with open_object(str(output)) as found:
        sections = found.sections("many_parts")
        assert (len(sections), found.read(sections[-1])) == (66_000, struct.pack("<I", 65_999))


@pytest.mark.parametrize("variant", ["--format=gnu", "--format=bsd", "--format=coff", "--thin"])
def test_archives(tmp_path, variant):
    (tmp_path / "parts").mkdir()
    names = ["a.o", "a-name-that-is-too-long-for-the-header.o"]
    for name in names:
        shutil.copy(OBJECTS / "coff-x86_64.o", tmp_path / "parts" / name)
    (tmp_path / "odd.txt").write_text("odd")
    llvm("ar", "rc", variant, "lib.a", "odd.txt", *(f"parts/{n}" for n in names), cwd=tmp_path)
    library = tmp_path / "lib.a"
    with open_object(str(OBJECTS / "coff-x86_64.o")) as alone:
        units = alone.content("__llvm_covmap")
    shown = f"{tmp_path}/parts/{{}}" if variant == "--thin" else f"{library}({{}})"
    found = [(each.name, each.content("__llvm_covmap")) for each in objects_in(str(library))]
    assert found == [(shown.format(name), units) for name in names]
    library.write_bytes(library.read_bytes()[:-30])
    assert "the archive is damaged" in refusal(library).message


def test_universal_files():
    path = str(OBJECTS / "universal.a")
    assert sorted(architectures_of(path)) == ["arm64", "x86_64"]
    for arch in architectures_of(path):
        assert [each.architecture for each in objects_in(path, arch)] == [arch]
    for arch in (None, "i386"):
        assert "`-arch` specifier is invalid or missing" in refusal(path, arch).message


def test_the_architecture_of_a_plain_file_must_agree():
    assert len(list(objects_in(str(OBJECTS / "macho-arm64.o"), "aarch64"))) == 1
    assert "No object file for requested" in refusal(OBJECTS / "macho-arm64.o", "arm").message


def test_build_id_and_segments_of_elf():
    listing = llvm("readelf", "-n", "-l", ELF)
    loads = re.findall(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) ..(.)", listing)
    with open_object(str(ELF)) as found:
        assert f"Build ID: {found.build_id().hex()}\n" in listing
        assert found.segments() == [
            (int(address, 16), int(size, 16), int(offset, 16), mode == "E")
            for offset, address, size, mode in loads
        ]


def test_a_systemtap_note_is_no_build_id(tmp_path):
    source = '.section .note.stapsdt,"",@note\n.long 8, 4, 3\n.asciz "stapsdt"\n.long 7\n'
    llvm("mc", "-filetype=obj", "-o", tmp_path / "notes.o", stdin=source.encode())
    with open_object(str(tmp_path / "notes.o")) as found:
        assert found.section(".note.stapsdt")
        assert found.build_id() is None


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(tmp_path, method):
    packed = tmp_path / "packed"
    run(tool("clang", "22", "objcopy"), f"--compress-debug-sections={method}", ELF, packed)
    with open_object(str(ELF)) as plain, open_object(str(packed)) as found:
        section = found.section(".debug_str")
        assert section.compressed
        assert found.read(section) == plain.content(".debug_str")
    content = bytearray(packed.read_bytes())
    content[section.offset + 8 : section.offset + 12] = b"\x7f" * 4  # The stated size.
    with open_object("bomb", content=content) as found, pytest.raises(ProfileError, match="hold"):
        found.read(section)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"#!/bin/sh\n",
        b"MZ is how this text starts",
        b"\xca\xfe\xba\xbe\0\0\0\x41",
        b"BC\xc0\xde",
    ],
)
def test_foreign_files(content):
    assert not is_object(content)
    assert "not recognized as a valid object file" in refusal("x", content=content).message


def test_no_profile_passes_for_an_object():
    profiles = [path for family in ("instr", "sample") for path in (DATA / family).rglob("*.*")]
    assert len(profiles) > 100
    assert not [path for path in profiles if path.is_file() and is_object(path.read_bytes())]


def test_a_file_that_is_cut_short_is_told_with_the_place():
    found = refusal("cut", content=(OBJECTS / "elf-s390x.o").read_bytes()[:1000])
    assert (found.file, found.offset) == ("cut", 1000)
    assert found.message == "the ELF file is damaged: it is cut short in the section table"


@pytest.mark.parametrize("name", [*FIXTURES, "universal.a"])
def test_damage_gives_only_profile_errors(name):
    content = (OBJECTS / name).read_bytes()
    chance = random.Random(name)
    refused = 0
    for _ in range(150):
        damaged = bytearray(content)
        for _ in range(4):
            # The tables are at either end.
            damaged[chance.randrange(-600, 600)] = chance.choice([0, 0x7F, 0x80, 0xFF])
        refused += not read_everything(bytes(damaged[: chance.choice([None, None, 700])]))
    assert 0 < refused < 150
