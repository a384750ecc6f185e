"""`merge --scheduler`."""

from __future__ import annotations

import logging
from contextlib import contextmanager

from profdata._base.functions import partial
from profdata._base.hints import Iterator
from profdata._cli import process
from profdata._pipeline.cluster import connected, fold_on_cluster
from profdata._pipeline.merging import Fold


@contextmanager
def fold_on_scheduler(address: str) -> Iterator[Fold]:
    """Adds inputs up on that cluster, for as long as the block lasts."""
    process.collect_cycles()
    logging.disable()  # Dask logs tracebacks of what we report in one line.
    with connected(address) as client:
        yield partial(fold_on_cluster, client)
