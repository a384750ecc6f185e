"""Drops the coldest functions until a profile's file is small enough."""

from __future__ import annotations

from collections.abc import Callable

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.text import counted
from profdata._core.family import Parts
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.regroup import marked_preinlined


def encoded_within(
    limit: int, model: SampleModel, encode: Callable[[SampleModel, Warn], Parts], warn: Warn
) -> Parts:
    """Takes LLVM's steps, so that the same functions stay. Only the last try's warnings count."""
    model = marked_preinlined(model)
    while True:
        warnings: list[Diagnostic] = []
        parts = encode(model, warnings.append)
        size = sum(map(len, parts))
        if size <= limit:
            break
        # Hot functions are the large ones, so the size goes with the root of their number.
        functions = len(model.table)
        kept = min(int(functions * (limit / size) * (limit / size) + 0.5), functions - 1)
        if kept <= 0:
            raise error(
                "too-large",
                f"Profile encoding too large: with {counted(functions, 'function')} it takes "
                f"{size:,} bytes, and trimming it to {limit:,} leaves none",
                hint="raise --output-size-limit, or try --compress-all-sections or --use-md5",
            )
        model = model.select(range(kept))
    for warning in warnings:
        warn(warning)
    return parts
