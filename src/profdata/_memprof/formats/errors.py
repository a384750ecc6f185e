"""The errors of memory profiles. Each begins with LLVM's words, which scripts match."""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault, ProfileError, error

_CAUSES = {
    "truncated": "a length or count reaches past the end of its part of the memory profile",
    "number-too-large": "a number is too large",
    "bad-compression": "compressed names do not unpack to the {value:,} bytes stated",
    "bad-hash-table": "a hash table of the memory profile does not agree with its items",
    "bad-item": "an item of the memory profile does not have the size stated",
    "bad-frame": "a frame's inline flag is {value}",
    "bad-stack-array": "two call stacks that share frames disagree on how many there are",
    "outside-stack-array": "a call stack reaches word {value:,}, past the end of the stack array",
    "repeated-id": "the ID {value:#x} is defined twice",
    "unknown-frame": "a call stack refers to the unknown frame {value:#x}",
    "unknown-stack": "an allocation or call refers to the unknown call stack {value:#x}",
}


def malformed(cause: str, *, offset: int | None = None, line: int | None = None) -> ProfileError:
    """The content contradicts itself."""
    message = f"malformed instrumentation profile data: {cause}"
    return error("malformed", message, offset=offset, line=line)


def from_fault(fault: KernelFault) -> ProfileError:
    """Put into words why a reading kernel stopped."""
    return malformed(_CAUSES[fault.reason].format(value=fault.value), offset=fault.place)


def cut_short(size: int, needed: int, part: str) -> ProfileError:
    """The file has `size` bytes, and `part` of it ends at `needed`."""
    message = (
        f"truncated profile data: the file has {size:,} bytes, but {part} needs at least {needed:,}"
    )
    return error("truncated", message, offset=size)


def unknown_version(kind: str, version: int, known: list[int], offset: int) -> ProfileError:
    """`kind` is what has the version."""
    message = (
        f"unsupported instrumentation profile format version: {kind} has version {version}, "
        f"and the known ones are {known[0]} to {known[-1]}"
    )
    return error("unknown-version", message, offset=offset)
