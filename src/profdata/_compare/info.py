"""What `info` prints, for people and as JSON lines."""

from __future__ import annotations

import json
from itertools import islice

from profdata._base.diagnostics import Diagnostic
from profdata._base.hints import Iterator, Mapping
from profdata._base.text import counted, printable, to_text
from profdata._compare.inspection import Inspection
from profdata._core.origin import Origin
from profdata._core.releases import Releases

_LISTED_FUNCTIONS = 20
_MEMORY_TITLES = {"section_version": "section", "cold_contexts": "cold", "allocations": "allocs"}

FirstFiles = Mapping[int, str]


def inspection_text(found: Inspection) -> str:
    """A block of lines about one file."""
    rows = "".join(
        f"  {title and title + ':':12}{printable(text)}\n" for title, text in _rows(found)
    )
    return f"{printable(found.file)}\n{rows}"


def _rows(found: Inspection) -> Iterator[tuple[str, str]]:
    if found.origin and found.family:
        yield "format", ", ".join(_format_words(found.origin, found.family_adjective))
        if found.kind:
            yield "kind", ", ".join(found.kind)
        if found.origin.written_by:
            # Only a raw file must come from a release. The others have just a release's format.
            title = "written by" if found.origin.encoding == "raw" else "format of"
            yield title, f"LLVM {found.origin.written_by}"
        if found.origin.read_by and not found.problem:
            yield "read by", f"LLVM {found.origin.read_by}"
        elif found.origin.version is not None and not found.problem:
            yield "read by", "no release of LLVM"
    if found.functions is not None:
        yield "functions", f"{found.functions:,}"
    if found.several_hashes:
        names = counted(len(found.several_hashes), "function")
        yield "hashes", f"more than one for {names}; llvm-cov counts only one build of each"
    for function, hashes in islice(found.several_hashes.items(), _LISTED_FUNCTIONS):
        yield "", f"{to_text(function)}: {', '.join(f'0x{hashed:016x}' for hashed in hashes)}"
    if len(found.several_hashes) > _LISTED_FUNCTIONS:
        yield "", f"and {len(found.several_hashes) - _LISTED_FUNCTIONS:,} more, which --json lists"
    for name, figure in found.memory.items():
        if figure is not None:
            yield _MEMORY_TITLES.get(name, name), f"{figure:,}"
    for binary_id in found.binary_ids:
        yield "binary ID", binary_id.hex()
    for key, values in found.labels.items():
        yield from (("label", f"{key}={value}") for value in values)
    for warning in found.warnings:
        yield "warning", _explained(warning)
    if found.problem:
        yield "state", f"unusable: {_explained(found.problem)}"
    else:
        yield "state", "whole" if found.origin else "empty, which a merge skips"


def _format_words(origin: Origin, family: str) -> Iterator[str]:
    yield f"{origin.encoding} {family} profile"
    if origin.version is not None:
        yield f"version {origin.version}"
    if origin.word_size:
        yield f"{origin.word_size}-bit"
    if origin.byte_order:
        yield f"{origin.byte_order}-endian"


def _explained(diagnostic: Diagnostic) -> str:
    return f"{str(diagnostic).removeprefix(f'{diagnostic.file}: ')} [{diagnostic.code}]"


def inspection_json(found: Inspection) -> str:
    """One line with one object."""
    origin = found.origin or Origin("")
    return _line(
        type="profile",
        file=found.file,
        family=found.family,
        format=origin.encoding or None,
        version=origin.version,
        word_size=origin.word_size,
        byte_order=origin.byte_order,
        kind=found.kind,
        written_by=_releases_json(origin.written_by),
        read_by=_releases_json(origin.read_by),
        functions=found.functions,
        binary_ids=[binary_id.hex() for binary_id in found.binary_ids],
        **({"memory": found.memory} if found.memory else {}),
        labels=dict(found.labels),
        several_hashes=[
            {"function": to_text(name), "hashes": list(map(str, hashes))}
            for name, hashes in found.several_hashes.items()
        ],
        whole=found.problem is None,
        problem=found.problem and _diagnostic_json(found.problem),
        warnings=[_diagnostic_json(warning) for warning in found.warnings],
    )


def _line(**fields: object) -> str:
    return json.dumps(fields) + "\n"


def _releases_json(releases: Releases | None) -> dict[str, str] | None:
    return {"first": str(releases.first), "last": str(releases.last)} if releases else None


def _diagnostic_json(diagnostic: Diagnostic) -> dict[str, object]:
    fields = ("code", "message", "offset", "line", "function", "hint")
    return {field: getattr(diagnostic, field) for field in fields}


def several_hashes_text(functions: Mapping[bytes, FirstFiles]) -> str:
    """The first of the functions that several files know under different hashes."""
    lines = [
        "",
        f"{counted(len(functions), 'function')} with more than one hash; "
        "llvm-cov counts only the one in the binary that it is given first:",
    ]
    for name, first_files in list(functions.items())[:_LISTED_FUNCTIONS]:
        lines.append(f"  {to_text(name)}")
        lines += [f"    0x{hashed:016x} in {file}" for hashed, file in first_files.items()]
    if len(functions) > _LISTED_FUNCTIONS:
        lines.append(f"  and {len(functions) - _LISTED_FUNCTIONS:,} more, which --json lists")
    return "".join(f"{printable(line)}\n" for line in lines)


def several_hashes_json(functions: Mapping[bytes, FirstFiles]) -> str:
    """One line for each function that several files know under different hashes."""
    return "".join(
        _line(
            type="several_hashes",
            function=to_text(name),
            hashes=[{"hash": str(hashed), "file": file} for hashed, file in first_files.items()],
        )
        for name, first_files in functions.items()
    )
