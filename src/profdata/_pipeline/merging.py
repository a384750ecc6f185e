"""The steps of a merge, in their order."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from profdata._base.background import in_background
from profdata._base.diagnostics import Warn
from profdata._base.hints import NamedTuple
from profdata._instr.kernels.records import rows_of_names_that_ran
from profdata._instr.model.profile import InstrModel
from profdata._io.inputs import Input
from profdata._pipeline.families import Family, Model
from profdata._pipeline.fold import FoldOptions, finish
from profdata._pipeline.threads import Advance, fold_on_threads


class MergeOptions(NamedTuple):
    fold: FoldOptions = FoldOptions()
    threads: int = 0
    client: object = None
    """Of the Dask cluster to merge on."""
    sparse: bool = False
    keep_vtable_names: bool = False
    transform: Callable[[Model, Warn], Model] | None = None
    """Changes the sum, before `sparse` does."""
    meanwhile: Callable[[Family], object] | None = None
    """Runs on another core while the sum is finished."""


def merge_inputs(
    inputs: Sequence[Input], options: MergeOptions, warn: Warn, advance: Advance | None = None
) -> Model:
    if options.client is None:
        partial = fold_on_threads(inputs, options.fold, options.threads, advance)
    else:
        from profdata._pipeline.cluster import fold_on_cluster

        partial = fold_on_cluster(options.client, inputs, options.fold, options.threads, advance)
    family: Family = "sample" if partial.sample else "instr"
    meanwhile = options.meanwhile
    wait = meanwhile and in_background(lambda: meanwhile(family))
    model = finish(partial, inputs, options.fold, warn)
    if wait:
        wait()
    if options.transform:
        model = options.transform(model, warn)
    if isinstance(model, InstrModel):
        if not options.keep_vtable_names:
            model = model._replace(vtable_names=frozenset())
        if options.sparse:
            model = model.with_records(model.records.select(rows_of_names_that_ran(model.records)))
    return model
