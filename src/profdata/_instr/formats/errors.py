"""The errors of instrumentation files. Each begins with LLVM's words, which scripts match."""

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, error
from profdata._instr.formats.layouts import CORRELATED_FLAG
from profdata._instr.model.kinds import FLAGS, VALUE_KINDS

_MALFORMED = "malformed instrumentation profile data"
_KNOWN_FLAGS = sum(flag.mask for flag in FLAGS)
# The words for each reason that a kernel's fault can give.
_CAUSES = {
    "truncated": "a length or count reaches past the end of its section",
    "number-too-large": "a number is too large",
    "not-a-number": "expected a whole number",
    "nul-in-text": "the text holds a NUL byte",
    "bad-compression": "compressed names do not unpack to the {value:,} bytes stated",
    "bad-value-block": "value data does not have the {value:,} bytes stated",
    "other-sites": "value data does not have the sites that its record states",
    "too-many-sites": "records state more value sites than the file can hold",
    "no-counters": "number of counters is zero",
    "bad-hash-table": "the hash table does not agree with its records",
    "bad-record": "a record does not have the size stated",
    "name-and-hash-differ": "a function's name does not have the hash stored with it",
    "bad-kind-count": "number of value kinds is invalid: {value}",
    "repeated-kind": "value kind {value} is listed twice",
    "bad-value": "expected VALUE:COUNT",
}


def malformed(
    cause: str,
    *,
    offset: int | None = None,
    line: int | None = None,
    function: str | None = None,
    hint: str | None = None,
) -> ProfileError:
    """The error for content that contradicts itself. `cause` says how."""
    message = f"{_MALFORMED}: {cause}"
    return error("malformed", message, offset=offset, line=line, function=function, hint=hint)


def from_fault(fault: KernelFault, *, text: bool = False) -> ProfileError:
    """A kernel's fault in words. In `text`, its place is a line number."""
    offset, line = (None, fault.place) if text else (fault.place, None)
    if fault.reason == "unknown-value-kind":
        return unknown_value_kind(fault.value, offset=offset, line=line)
    return malformed(_CAUSES[fault.reason].format(value=fault.value), offset=offset, line=line)


def cut_short(found: int, needed: int, part: str, *, exact: bool = True) -> ProfileError:
    """The error for a file of `found` bytes whose `part` needs more."""
    return error(
        "truncated",
        "invalid instrumentation profile data (file header is corrupt): the file is cut short in "
        f"its {part}: it has {found} bytes and needs {'' if exact else 'at least '}{needed}",
        hint="the program was probably killed, or its disk was full, while it wrote the profile",
    )


def too_many_names(size: int, limit: int, offset: int) -> ProfileError:
    """The error for a section of names that would inflate past the limit."""
    message = f"{_MALFORMED}: the names would inflate to {size:,} bytes; the limit is {limit:,}"
    return error("limit-exceeded", message, offset=offset)


def unknown_value_kind(
    kind: int, *, offset: int | None = None, line: int | None = None
) -> ProfileError:
    """The error for a kind of value that `VALUE_KINDS` does not list."""
    message = f"{_MALFORMED}: value kind {kind} is unknown; the last is {len(VALUE_KINDS) - 1}"
    return error("unknown-feature", message, offset=offset, line=line)


def unknown_version(encoding: str, number: int, known: int) -> ProfileError:
    """The error for a raw or indexed version outside 1 to `known`."""
    start = {
        "raw": "raw profile version mismatch",
        "indexed": "unsupported instrumentation profile format version",
    }[encoding]
    return error(
        "unknown-version",
        f"{start}: {encoding} version {number} is unknown; profdata reads 1 to {known}",
        hint="the file is damaged, or comes from a compiler that is newer than this profdata",
    )


def modules_of_both_kinds() -> Diagnostic:
    """The warning for one raw file with both front-end and IR instrumentation."""
    return Diagnostic(
        "mixed-instrumentation",
        "some of the program's modules have front-end instrumentation and some have IR "
        "instrumentation; the profile is marked as IR",
        hint="build the program and its shared libraries with the same options",
    )


def split_version_word(word: int) -> tuple[int, int]:
    """The version, and the flags that a model keeps."""
    number = word & 0xFFFFFFFF
    if unknown := word - number & ~(_KNOWN_FLAGS | CORRELATED_FLAG):
        raise error(
            "unknown-feature",
            "unsupported instrumentation profile format version: "
            f"flag bit {unknown.bit_length() - 1} of the version word is unknown",
            hint="the file is damaged, or comes from a compiler that is newer than this profdata",
        )
    return number, word & _KNOWN_FLAGS
