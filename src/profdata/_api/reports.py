"""The public `info` and `export`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from profdata._api.arguments import Path, choice, instance, path_of, several
from profdata._api.sources import (
    Given,
    Source,
    Writable,
    check_destination,
    file_input,
    given_input,
    write_to,
)
from profdata._api.warning import OnWarning, python_caller
from profdata._api.wording import in_python_terms
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.text import to_text
from profdata._base.workers import Workers
from profdata._compare.exporting import FORMATS, ExportOptions, exported, with_stacks
from profdata._compare.inspection import Inspection
from profdata._core.demangle import demangle as demangled
from profdata._core.family import Model
from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._core.settings import Settings
from profdata._io.inputs import expand, refuse_to_overwrite
from profdata._io.names import without_secrets
from profdata._memprof.formats.binaries import ProfiledBinaries
from profdata._memprof.settings import MemoryReading
from profdata._pipeline.inspecting import Inspector
from profdata._pipeline.reading import Operand, ReadOptions, read_pair
from profdata._sample.formats.name_sources import strings_in
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.unhashing import with_names_to_show


class Info(NamedTuple):
    """What one file is, and whether it is whole. What cannot be told is None."""

    file: str
    family: str | None
    encoding: str | None
    version: int | None
    word_size: int | None
    byte_order: str | None
    kind: tuple[str, ...]
    written_by: tuple[str, str] | None
    """The first and the last release of LLVM that can have written it."""
    read_by: tuple[str, str] | None
    functions: int | None
    binary_ids: tuple[bytes, ...]
    labels: Mapping[str, tuple[str, ...]]
    several_hashes: Mapping[str, tuple[int, ...]]
    memory: Mapping[str, int | None]
    """The figures of a memory profile; empty for any other."""
    whole: bool
    problem: Diagnostic | None
    warnings: tuple[Diagnostic, ...]


def info(source: Source, *, on_warning: OnWarning = None) -> list[Info]:
    """Describe each profile in a file, a folder or an archive. Damage is a result, not an error."""
    with python_caller(on_warning) as warn:
        inputs = expand([file_input(source, "<bytes>")], warn)
        return list(map(_described, Inspector(None).inspect(inputs)))


def _described(found: Inspection) -> Info:
    origin = found.origin or Origin("")
    return Info(
        file=found.file,
        family=found.family,
        encoding=origin.encoding or None,
        version=origin.version,
        word_size=origin.word_size,
        byte_order=origin.byte_order,
        kind=found.kind,
        written_by=_first_and_last(origin.written_by),
        read_by=_first_and_last(origin.read_by),
        functions=found.functions,
        binary_ids=found.binary_ids,
        labels=dict(found.labels),
        several_hashes={to_text(name): tuple(each) for name, each in found.several_hashes.items()},
        memory=dict(found.memory),
        whole=found.problem is None,
        problem=found.problem and in_python_terms(found.problem),
        warnings=tuple(map(in_python_terms, found.warnings)),
    )


def _first_and_last(releases: Releases | None) -> tuple[str, str] | None:
    return (str(releases.first), str(releases.last)) if releases else None


def export(
    profile: Given,
    destination: Path | Writable,
    *,
    format: Literal["pprof", "folded", "csv", "svg"],
    base: Given | None = None,
    demangle: bool = False,
    context_sensitive: bool = False,
    names_from: Iterable[Path] = (),
    allow_loss: bool = False,
    by: Literal["bytes", "allocations"] = "bytes",
    profiled_binaries: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> None:
    """Write a profile for a viewer, as `profdata export` does, to a path or a binary file.

    With a `base`, the flame graph of the format "svg" shows what grew and shrank since that.
    """
    binaries = list(map(path_of, several(profiled_binaries, "profiled_binaries")))
    options = ExportOptions(
        choice(format, FORMATS, "format"),
        demangled if instance(demangle, bool, "demangle") else None,
        instance(context_sensitive, bool, "context_sensitive"),
        instance(allow_loss, bool, "allow_loss"),
        choice(by, ("bytes", "allocations"), "by"),
        binaries,
        Workers(),
    )
    if base is not None and format != "svg":
        raise ValueError('base is for the format "svg"')
    output = check_destination(destination)
    with python_caller(on_warning) as warn:
        given = [] if base is None else [given_input(base, "<base>", None)]
        given.append(given_input(profile, "<profile>", None))
        if output:
            refuse_to_overwrite([each.name for each in given if each.loaded is None], output)
        reading = ReadOptions(
            None, Settings(MemoryReading(ProfiledBinaries(binaries))), options.workers
        )
        if base is None:
            found: Sequence[Model] = [Operand(given[0], reading, warn).model_of_family(None)]
        else:
            found = read_pair(given[0], given[1], reading, warn)
        files = [without_secrets(each.name) for each in given]
        models = list(map(with_stacks, with_names(found, names_from, warn), files))
        if context_sensitive and models[0].family != "instr":
            raise ValueError("context_sensitive is for instrumentation profiles")
        write_to(destination, exported(models, files, options, warn))


def with_names(models: Sequence[Model], names_from: Iterable[Path], warn: Warn) -> Sequence[Model]:
    """The profiles of one report, with the names that these binaries or lists have for hashes."""
    paths = list(map(path_of, several(names_from, "names_from")))
    if not paths:
        return models
    samples = [model for model in models if isinstance(model, SampleModel)]
    if not any(model.hashed for model in samples):
        warn(Diagnostic("idle-option", "names_from has no effect on a profile with names"))
        return models
    strings = [block for path in paths for block in strings_in(path)]
    return [with_names_to_show(model, strings, warn) for model in samples]
