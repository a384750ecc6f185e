"""Reads binaries in every way that the product does, for tests of damage and for the fuzzer."""

from profdata._base.diagnostics import ProfileError
from profdata._objects.opening import architectures_of, objects_in
from support import DATA

OBJECTS = DATA / "objects"
_SECTIONS = ("__llvm_covmap", "__llvm_covfun", "__llvm_prf_names", ".debug_info", ".debug_str")


def read_everything(content):
    """Whether the file was accepted. A refusal must name it."""
    try:
        for arch in architectures_of("binary", content=content):
            for found in objects_in("binary", arch, content=content):
                found.build_id()
                found.segments()
                for name in _SECTIONS:
                    for section in found.sections(name):
                        found.read(section)
    except ProfileError as problem:
        assert problem.diagnostic.file
        return False
    return True
