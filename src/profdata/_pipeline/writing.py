"""Turns a merged profile into the bytes of a file."""

from __future__ import annotations

from profdata._base.diagnostics import Warn, error
from profdata._base.hints import NamedTuple
from profdata._core.releases import Release, Target
from profdata._instr.model.profile import InstrModel
from profdata._pipeline.families import Family, Model


class SampleOptions(NamedTuple):
    """The keywords of `encode_sample`."""

    use_md5: bool = False
    compress: bool = False
    symbols: tuple[bytes, ...] = ()
    drop_symbols: bool = False
    partial: bool | None = None
    split_layout: bool = False
    flow_sensitive: bool = False
    vtable_flag: bool = False


class WriteOptions(NamedTuple):
    encoding: str | None = None
    """text, binary, extbinary, compbinary or gcc. None is the family's binary default."""
    release: Release | None = None
    allow_loss: bool = False
    indexed_version: int | None = None
    sample: SampleOptions = SampleOptions()
    size_limit: int = 0
    """A sample profile loses its coldest functions until it fits in this many bytes."""


def import_writer(family: Family) -> None:
    """Does ahead of time what `encode` would for the default encoding."""
    __import__(f"profdata._api.write_{family}")
    if family == "instr":
        __import__("profdata._indexed.writer")


def encode(model: Model, options: WriteOptions, warn: Warn) -> list[bytes | memoryview]:
    """The parts of the file, in order."""
    if options.size_limit and not isinstance(model, InstrModel):
        from profdata._sample.ops.size_limit import encoded_within

        unlimited = options._replace(size_limit=0)
        return encoded_within(
            options.size_limit, model, lambda part, warn: encode(part, unlimited, warn), warn
        )
    target = Target(options.release, options.allow_loss, warn)
    content = _encode_counts(model, options, target)
    if not model.labels:
        return [content]
    from profdata._pipeline.decode import recognise
    from profdata._labels.block import with_labels

    encoding = "text" if options.encoding == "text" else recognise(content).encoding
    parts = with_labels(content, encoding, model.labels)
    if parts is None:
        target.lose("the labels", f"the {encoding} encoding has no place for them")
    return parts or [content]


def _encode_counts(model: Model, options: WriteOptions, target: Target) -> memoryview:
    if isinstance(model, InstrModel):
        return _encode_instr(model, options, target)
    from profdata._sample.writing import encode_sample

    return encode_sample(model, target, encoding=options.encoding, **options.sample._asdict())


def _encode_instr(model: InstrModel, options: WriteOptions, target: Target) -> memoryview:
    from profdata._indexed.writing import encode_instr_indexed, encode_instr_text

    if options.encoding == "text":
        return encode_instr_text(model, target)
    if options.encoding in (None, "binary", "extbinary"):
        return encode_instr_indexed(model, target, options.indexed_version)
    raise error(
        "bad-option",
        f"unknown format is specified: {options.encoding} is an encoding of sample profiles",
    )
