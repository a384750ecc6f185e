"""The steps from a sample model to the bytes of a file."""

from __future__ import annotations

from collections.abc import Iterable

from profdata._base.diagnostics import Diagnostic
from profdata._core.releases import Target
from profdata._sample.formats.encode import encode
from profdata._sample.formats.writing import Style
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.downgrade import (
    check_hashes,
    check_layout,
    choose_encoding,
    downgrade,
)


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
) -> memoryview:
    """Without an `encoding`, the target's best. `partial=None` keeps what the model says.

    `drop_symbols` drops the model's own; `symbols` are added to what remains.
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
    style = Style(target.release, use_md5, compress, split_layout, vtable_flag)
    return encode(model, encoding, style).view()


def _united(kept: tuple[bytes, ...], added: Iterable[bytes]) -> tuple[bytes, ...]:
    new = set(added) - {b""}
    return tuple(sorted(new.union(kept))) if new else kept


def _warn_of_unused(options: list[str], target: Target) -> None:
    for option in options:
        target.warn(
            Diagnostic("idle-option", f"{option} is ignored. Specify -extbinary to enable it")
        )
