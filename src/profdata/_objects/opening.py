"""Tells the format of a binary, and gives the objects in it.

for each in objects_in(path):
    for section in each.sections("__llvm_covfun"):
        content = each.read(section)
"""

from __future__ import annotations

import os
from contextlib import contextmanager

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Iterator
from profdata._io.names import file_error
from profdata._io.random_access import RandomAccess, in_memory, open_random_access
from profdata._objects.formats import archive, coff, elf, macho, wasm
from profdata._objects.object_file import ObjectFile

HEAD_SIZE = 32
"""The number of bytes that `is_object` needs."""

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
# The start of each spelling in a target triple, and the processor that it means. The first match
# counts. Like llvm-cov, we compare no more than this where a file has only one architecture.
_PROCESSORS = {
    ("x86_64", "amd64"): "x86_64",
    ("i386", "i486", "i586", "i686", "x86"): "i386",
    ("arm64", "aarch64"): "arm64",
    ("arm", "thumb"): "arm",
    ("ppc64", "powerpc64"): "ppc64",
    ("ppc", "powerpc"): "ppc",
    ("s390x", "systemz"): "s390x",
    ("mips",): "mips",
    ("riscv",): "riscv",
    ("loongarch",): "loongarch",
}


def is_object(head: bytes | memoryview) -> bool:
    """Whether a file that starts with these `HEAD_SIZE` bytes is one for `objects_in`."""
    head = bytes(head[:HEAD_SIZE])
    return bool(_format_of(head)) or head.startswith(archive.MAGICS) or macho.is_universal(head)


def objects_in(
    path: str, arch: str | None = None, *, content: bytes | memoryview | None = None
) -> Iterator[ObjectFile]:
    """The file itself, or each object of an archive. Each is readable until the next is asked for.

    `arch` chooses the slice of a universal file, and any other file must agree with it.
    With `content`, nothing is opened and `path` is only a name for messages. Bitcode in an
    archive is an error.
    """
    with _opened(path, content) as whole:
        yield from _objects_of_slice(whole, arch, skip_bitcode=False)


def slices_in(path: str) -> Iterator[tuple[str | None, Iterator[ObjectFile]]]:
    """Each of `architectures_of`, with its `objects_in`.

    Bitcode in an archive is passed over, which leaves its code to the binary that links it.
    """
    with open_random_access(path) as whole:
        for arch in _architectures(whole):
            yield arch, _objects_of_slice(whole, arch, skip_bitcode=True)


def _objects_of_slice(
    whole: RandomAccess, arch: str | None, *, skip_bitcode: bool
) -> Iterator[ObjectFile]:
    source = _chosen_slice(whole, arch)
    if not source.read(0, HEAD_SIZE).startswith(archive.MAGICS):
        yield _object(source, arch)
        return
    for member in archive.members(source):
        head = member.read(0, HEAD_SIZE)
        # Libraries also hold import stubs and metadata. But bitcode is code that we would miss.
        if _format_of(head) or (head.startswith(_BITCODE) and not skip_bitcode):
            yield _object(member, arch)


@contextmanager
def open_object(
    path: str, arch: str | None = None, *, content: bytes | memoryview | None = None
) -> Iterator[ObjectFile]:
    """As `objects_in`, for a file that must not be an archive.

    One that is made from `content` stays readable after the block.
    """
    with _opened(path, content) as whole:
        yield _object(_chosen_slice(whole, arch), arch)


def linked_objects(path: str) -> Iterator[ObjectFile]:
    """Every slice of the file, or of each file of a dSYM bundle, readable until the next."""
    for name in files_of(path):
        for arch in architectures_of(name):
            with open_object(name, arch) as file:
                yield file


def architectures_of(path: str, *, content: bytes | memoryview | None = None) -> list[str | None]:
    """Each `arch` that gives another slice of the file; only None unless it is universal."""
    with _opened(path, content) as whole:
        return _architectures(whole)


def _architectures(whole: RandomAccess) -> list[str | None]:
    return [*macho.slices(whole)] if macho.is_universal(whole.read(0, HEAD_SIZE)) else [None]


def files_of(path: str) -> list[str]:
    """The debug files in a dSYM bundle, which is a folder. Any other path is given back alone."""
    if not (os.path.isdir(path) and os.path.normpath(path).endswith(".dSYM")):
        return [path]
    folder = os.path.join(path, "Contents", "Resources", "DWARF")
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as cause:
        raise file_error(cause, folder) from None
    if not names:
        raise error("bad-binary", "no objects found in dSYM bundle", file=path)
    return [os.path.join(folder, name) for name in names]


@contextmanager
def _opened(path: str, content: bytes | memoryview | None) -> Iterator[RandomAccess]:
    if content is not None:
        yield in_memory(content, path)
    else:
        with open_random_access(path) as source:
            yield source


def _format_of(head: bytes) -> type[ObjectFile] | None:
    if head.startswith(elf.MAGIC):
        return elf.Elf
    if head.startswith(macho.MAGICS):
        return macho.MachO
    if head.startswith(wasm.MAGIC):
        return wasm.Wasm
    # A DOS header has zeros among its small numbers, unlike a text that starts with "MZ".
    if head.startswith(coff.PE_MAGIC) and 0 in head:
        return coff.Pe
    return coff.Coff if coff.is_coff(head) else None


def _chosen_slice(source: RandomAccess, arch: str | None) -> RandomAccess:
    if not macho.is_universal(source.read(0, HEAD_SIZE)):
        return source
    slices = macho.slices(source)
    if not arch and len(slices) == 1:
        return slices.popitem()[1]
    if arch is None or arch not in slices:
        message = "`-arch` specifier is invalid or missing for universal binary"
        raise error("bad-binary", message, file=source.name, hint=f"it has {', '.join(slices)}")
    return slices[arch]


def _object(source: RandomAccess, arch: str | None) -> ObjectFile:
    head = source.read(0, HEAD_SIZE)
    reader = _format_of(head)
    if reader is None:
        raise _not_an_object(head, source.name)
    found = reader(source)
    if arch and found.architecture and _processor(arch) != _processor(found.architecture):
        message, hint = "No object file for requested architecture", f"it is {found.architecture}"
        raise error("bad-binary", message, file=source.name, hint=hint)
    return found


def _processor(arch: str) -> str:
    return next((name for starts, name in _PROCESSORS.items() if arch.startswith(starts)), arch)


def _not_an_object(head: bytes, name: str) -> ProfileError:
    hint = None
    if head.startswith(_BITCODE):
        hint = "this is LLVM bitcode, as -flto writes it; give the linked binary"
    elif head.startswith(archive.MAGICS):
        hint = "this is a static library; give the linked binary"
    elif head.startswith(b"Microsoft C/C++ "):
        hint = "this is a PDB file; give the executable or DLL"
    message = "The file was not recognized as a valid object file"
    return error("bad-binary", message, file=name, hint=hint)
