"""The names under which LLVM looks up functions and data, without the compiler's suffixes."""

from profdata._native.md5 import name_hash

_UNIQUE = b".__uniq."


def function_name(name: bytes) -> bytes:
    """`getCanonicalFnName` of LLVM's SampleProf.h: a last `.llvm.N` goes, then a last `.part.N`."""
    for suffix in (b"llvm", b"part"):
        parts = name.rsplit(b".", 2)
        if len(parts) == 3 and parts[1] == suffix:
            name = parts[0]
    return name


def guid_of(name: bytes) -> int:
    """The number by which a memory profile knows the function."""
    guid: int = name_hash(function_name(name))
    return guid


def spelled_guid(guid: int) -> bytes:
    """What stands for a function whose name is not known, as in LLVM's YAML."""
    return b"0x%016x" % guid


def data_name(name: bytes) -> bytes:
    """`getCanonicalName` of LLVM's InstrProf.cpp: all from the first dot after `.__uniq.` goes."""
    start = name.index(_UNIQUE) + len(_UNIQUE) if _UNIQUE in name else 0
    dot = name.find(b".", start)
    return name[:dot] if dot > 0 else name
