"""The steps from a sample model to the bytes of a file."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import TYPE_CHECKING, Iterable, Sequence
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model, Parts, WriteRequest, model_of
from profdata._core.releases import Target
from profdata._labels.block import labelled
from profdata._sample.formats.detect import recognise
from profdata._sample.formats.encode import encode
from profdata._sample.formats.label_places import label_place
from profdata._sample.formats.writing import Style
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.downgrade import (
    check_hashes,
    check_layout,
    choose_encoding,
    downgrade,
    warn_of_older_writer,
)
from profdata._sample.settings import SampleWriting

if TYPE_CHECKING:
    from profdata._sample.ops import size_limit
else:
    size_limit = optional.later("profdata._sample.ops.size_limit")


def sample_file(models: Sequence[Model], request: WriteRequest) -> Parts:
    """The whole file, labels included."""
    writing = request.settings.get(SampleWriting)

    def parts_of(model: SampleModel, warn: Warn) -> Parts:
        target = request.target._replace(warn=warn)
        content = encode_sample(
            model,
            target,
            encoding=request.encoding,
            use_md5=writing.use_md5,
            compress=writing.compress,
            symbols=writing.symbols,
            drop_symbols=writing.drop_symbols,
            partial=writing.partial,
            split_layout=writing.split_layout,
            flow_sensitive=writing.flow_sensitive,
            vtable_flag=writing.vtable_flag,
            workers=request.workers,
        )
        encoding = "text" if request.encoding == "text" else str(recognise(content))
        return labelled(content, encoding, model.labels, label_place, target)

    model = model_of(SampleModel, models)
    if writing.size_limit:
        return size_limit.encoded_within(
            writing.size_limit, model, parts_of, request.target.warn, compressed=writing.compress
        )
    return parts_of(model, request.target.warn)


def encode_sample(
    model: SampleModel,
    target: Target,
    *,
    encoding: str | None = None,
    use_md5: bool = False,
    compress: bool = False,
    symbols: Iterable[bytes] = (),
    drop_symbols: bool = False,
    partial: bool | None = None,
    split_layout: bool = False,
    flow_sensitive: bool = False,
    vtable_flag: bool = False,
    workers: Workers = ONE_THREAD,
) -> memoryview:
    """The bytes of the file, without labels.

    Without an `encoding`, it has the best one that the target reads. `partial=None` keeps the
    model's own mark. `drop_symbols` drops the model's symbols, and `symbols` are added after that.
    """
    encoding = choose_encoding(encoding, target, hashed=model.hashed or use_md5)
    if encoding != "extbinary":
        unused = {
            "-use-md5": use_md5 and encoding != "compbinary",
            "-compress-all-sections": compress,
            "-split-layout": split_layout and encoding != "text",
            "-extbinary-write-vtable-type-prof": vtable_flag and encoding != "text",
        }
        _warn_of_unused([option for option, given in unused.items() if given], target)
        use_md5 = vtable_flag = False
    if model.partial and partial is False:
        message = "an input is marked as a partial profile, and the output is not"
        target.warn(Diagnostic("data-dropped", message, hint="-gen-partial-profile marks it"))
    model = model._replace(
        symbols=_united(() if drop_symbols else model.symbols, symbols),
        partial=model.partial if partial is None else partial,
        flow_sensitive=model.flow_sensitive or flow_sensitive,
    )
    model = downgrade(model, encoding, target)
    if model.hashed or use_md5:
        check_hashes(model, encoding, target)
    check_layout(model, encoding, target, split=split_layout, vtable_flag=vtable_flag)
    warn_of_older_writer(model, encoding, target, split=split_layout)
    style = Style(target.release, use_md5, compress, split_layout, vtable_flag, workers)
    return encode(model, encoding, style).view()


def _united(kept: tuple[bytes, ...], added: Iterable[bytes]) -> tuple[bytes, ...]:
    new = set(added) - {b""}
    return tuple(sorted(new.union(kept))) if new else kept


def _warn_of_unused(options: list[str], target: Target) -> None:
    for option in options:
        target.warn(
            Diagnostic("idle-option", f"{option} is ignored. Specify -extbinary to enable it")
        )
