"""The errors of coverage mappings. Each begins with LLVM's words, which scripts match."""

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, error

_CAUSES = {
    "truncated": "a length or count reaches past the end of its part",
    "number-too-large": "a number is too large",
    "bad-compression": "compressed names do not unpack to the {value:,} bytes stated",
    "unknown-unit": "a function refers to file names that no unit has",
    "unknown-name": "the name of a function is missing from the section of names",
    "file-index": "a function refers to file {value:,}, which its unit lacks",
    "file-id": "a region expands file id {value:,}, which its function lacks",
    "expression": "a counter refers to expression {value:,}, which its function lacks",
    "expression-circle": "expression {value:,} depends on itself",
    "expanded-twice": "two regions expand file id {value:,}",
    "expansion-circle": "a macro's expansion contains itself",
    "region-kind": "a region has the unknown kind {value:,}",
    "backward-region": "a region on line {value:,} ends before it starts",
    "line": "a region starts on line {value:,}; the limit is 67,108,864",
    "long-region": "a region has {value:,} lines; the limit is 2,097,152",
}


def malformed(
    cause: str, file: str, offset: int | None = None, function: str | None = None
) -> ProfileError:
    """`offset` counts from the start of the binary."""
    message = f"malformed coverage data: {cause}"
    return error("bad-mapping", message, file=file, offset=offset, function=function)


def from_fault(fault: KernelFault, section: str, file: str, offset: int) -> ProfileError:
    """A kernel's fault in words."""
    cause = _CAUSES[fault.reason].format(value=fault.value)
    return malformed(f"{cause}, in section {section}", file, offset)


def unknown_version(version: int, newest: int, file: str, offset: int) -> ProfileError:
    """The error for a mapping that is newer than any we know."""
    message = f"unsupported coverage format version: {version:,}; the newest known is {newest}"
    return error("unknown-version", message, file=file, offset=offset)


def no_names(file: str) -> Diagnostic:
    """The warning for a binary whose mappings cannot be matched to functions."""
    message = "passed over: it has mappings, but not the names of their functions"
    hint = "-profile-correlate=debug-info leaves the names out; use -profile-correlate=binary"
    return Diagnostic("no-mapping", message, file=file, hint=hint)


def no_coverage_data(files: list[str]) -> ProfileError:
    """The error for binaries none of which has a mapping."""
    return error(
        "no-mapping",
        "no coverage data found",
        file=", ".join(files),
        hint="build with -fprofile-instr-generate -fcoverage-mapping, or -C instrument-coverage",
    )
