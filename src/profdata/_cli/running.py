"""Runs a merge as the command does: here or on a cluster, with a bar on a terminal."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence
from contextlib import ExitStack

from profdata._base.diagnostics import Warn
from profdata._io.inputs import Input
from profdata._pipeline.families import Model
from profdata._pipeline.merging import MergeOptions, merge_inputs


def run_merge(
    inputs: Sequence[Input], options: MergeOptions, scheduler: str | None, warn: Warn
) -> Model:
    with ExitStack() as stack:
        if scheduler is not None:
            from profdata._pipeline.cluster import connected

            _prepare_for_dask()
            options = options._replace(client=stack.enter_context(connected(scheduler)))
        if not os.isatty(2):
            return merge_inputs(inputs, options, warn)
        from profdata._cli.progress import Progress

        progress = Progress(inputs, warn)
        stack.callback(progress.close)
        return merge_inputs(inputs, options, progress.warn, progress.advance)


def _prepare_for_dask() -> None:
    """Dask makes reference cycles, and logs tracebacks of what we report in one line."""
    import logging

    gc.enable()
    logging.disable()
