"""The steps of writing a memory profile: choose a release and a version, say what is lost."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Sequence
from profdata._base.text import counted
from profdata._core.family import Model, Parts, WriteRequest, model_of
from profdata._core.releases import Release, Target
from profdata._labels.block import labelled
from profdata._memprof.formats.label_places import label_place
from profdata._memprof.formats.write_section import write_section
from profdata._memprof.formats.write_yaml import yaml_parts
from profdata._memprof.model import fields, versions
from profdata._memprof.model.fields import Schema
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.versions import SECTION_VERSIONS
from profdata._memprof.settings import MemoryWriting
from profdata._native.buffer import Buffer

_MOST_ALLOCATIONS = 2**32 - 1


def oldest_release(model: MemoryModel, options: MemoryWriting) -> Release:
    """Whom to write for by default: the producer, unless it could not read the result."""
    if options.section_version is None:
        return max(model.release, versions.CALLEES_SINCE if _newer_content(model) else 0)
    readers = _section_version(options.section_version).releases
    return min(max(model.release, readers.first), readers.last)


def append_section(
    out: Buffer, model: MemoryModel, release: Release, options: MemoryWriting, target: Target
) -> None:
    """In the release's own version and schema, unless the options or the content want others."""
    number = options.section_version
    if number is None:
        number = versions.default_section_version(release)
        if _newer_content(model) and release >= versions.CALLEES_SINCE:
            number = next(each for each, row in SECTION_VERSIONS.items() if row.has_callees)
    version = _section_version(number)
    if not version.releases.include(release):
        raise error(
            "bad-option",
            f"LLVM {release}, which the output is for, cannot read MemProf version {number}; "
            f"that is for LLVM {version.releases}",
        )
    if not version.has_callees:
        for content in _newer_content(model):
            target.lose(content, f"MemProf version {number} has no place for them")
    is_full = options.full_schema or version.has_every_field
    schema = versions.full_schema(release) if is_full else fields.HOT_COLD_SCHEMA
    _warn_of_fields(model, schema, target.warn)
    write_section(out, model, number, schema)


def yaml_file(models: Sequence[Model], request: WriteRequest) -> Parts:
    """The text, labels included, with every field that the profile has."""
    model = model_of(MemoryModel, models)
    target = request.target
    if not target.reaches(versions.YAML_SINCE):
        cause = f"that needs LLVM {versions.YAML_SINCE}"
        raise error("bad-option", f"LLVM {target.release} reads no memory profile as text: {cause}")
    for content in _newer_content(model):
        target.keeps(content, versions.CALLEES_SINCE)
    _warn_of_fields(model, fields.FULL_SCHEMA, target.warn)
    release = target.release or versions.OPTIONAL_YAML_LISTS_SINCE
    text = memoryview(b"".join(yaml_parts(model, release)))
    return labelled(text, "text", model.labels, label_place, target)


def _section_version(number: int) -> versions.SectionVersion:
    if number not in SECTION_VERSIONS:
        raise error("bad-option", f"MemProf versions go from 0 to {max(SECTION_VERSIONS)}")
    return SECTION_VERSIONS[number]


def _newer_content(model: MemoryModel) -> list[str]:
    """What the profile has of that which came with version 4."""
    has = {
        "the callees of call sites": model.sites.has_callees,
        "the data accesses": not model.data_accesses.is_empty,
    }
    return [content for content, present in has.items() if present]


def _warn_of_fields(model: MemoryModel, schema: Schema, warn: Warn) -> None:
    """Say which of the fields that are written will not be what was measured."""
    blocks = model.sites.blocks
    if blocks.has_estimates and fields.LIFETIME_DENSITY in schema:
        message = (
            "some input lacks TotalLifetimeAccessDensity, by which clang tells cold memory, "
            "so that is estimated from the total accesses, size and lifetime"
        )
        warn(Diagnostic("density-estimated", message))
    if incomplete := [tag for tag in fields.tags_in(blocks.incomplete_fields) if tag in schema]:
        message = (
            f"only some inputs have {counted(len(incomplete), 'field')}, such as "
            f"{fields.FIELDS[incomplete[0]].name}; a context that another input has too loses them"
        )
        hint = "write all the inputs with --memprof-full-schema"
        warn(Diagnostic("fields-incomplete", message, hint=hint))
    if blocks.has_histograms and fields.HISTOGRAM_SIZE in schema:
        message = "dropped the access histograms: only raw files have a place for their values"
        warn(Diagnostic("data-dropped", message, hint="`show --memory` prints those of a raw file"))
    if blocks.greatest(fields.ALLOC_COUNT) > _MOST_ALLOCATIONS:
        message = (
            "counter overflow: a context has more allocations than a file can count; the count is "
            "capped, and its total lifetime and densities shrink with it to keep their averages"
        )
        warn(Diagnostic("counter-overflow", message))
