"""What the writers of all encodings share."""

from __future__ import annotations

from profdata._base import optional, thresholds
from profdata._base.functions import partial
from profdata._base.hints import TYPE_CHECKING, Callable, NamedTuple
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.releases import Release
from profdata._core.summary import Summary
from profdata._native.column import Column, counting
from profdata._sample.formats.layouts import Layout
from profdata._sample.model.profile import SampleModel, summarise

if TYPE_CHECKING:
    from profdata._sample.kernels import compatibility
else:
    compatibility = optional.later("profdata._sample.kernels.compatibility")


class Style(NamedTuple):
    """The options that change how a file is laid out, and not what it holds."""

    release: Release | None = None
    hash_names: bool = False
    compress: bool = False
    split: bool = False
    vtable_flag: bool = False
    """Set it even if there are no vtable counts."""
    workers: Workers = ONE_THREAD


def start_summary(model: SampleModel, style: Style) -> Callable[[], Summary]:
    """Start on the summary, beside the writer. The function that is returned waits for it."""
    job = partial(summarise, model, style.release)
    is_large = len(model.table.names) >= thresholds.SAMPLE_NAMES_WRITTEN_ON_TWO_THREADS
    return style.workers.start(job) if is_large else job


def function_order(model: SampleModel, layout: Layout) -> Column:
    """The indexes of the functions, in the order that the layout's releases write them."""
    table = model.table
    if not layout.ties_descending:
        return counting(len(table))
    if not model.contexts:
        order: Column = compatibility.ties_reversed(table)
        return order
    title = table.title if layout.context_flag else model.title
    indexes = range(len(table))
    return Column(sorted(indexes, key=lambda at: (table.total(at), title(at)), reverse=True))
