"""Made-up hotness, with which people test what the compiler does to cold memory."""

from __future__ import annotations

from random import Random

from profdata._base.diagnostics import Warn
from profdata._base.hints import NamedTuple
from profdata._core.family import Model
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.ops.merge import merged_alone


class RandomHotness(NamedTuple):
    """Makes about half of the contexts cold. One seed and one profile give one result."""

    seed: int

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, MemoryModel):
            return model
        copy = merged_alone(model, warn)
        records = copy.records()
        random = Random(self.seed)
        is_cold = {stack: random.random() < 0.5 for stack in records.contexts()[0]}
        for stack, block in zip(records.allocation_stack, records.allocation_block, strict=True):
            records.blocks.set_hotness(block, cold=is_cold[stack])
        return copy
