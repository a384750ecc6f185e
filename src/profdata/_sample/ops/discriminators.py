"""Folds counts into the low bits of their discriminators."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._sample.kernels.compatibility import Reduction
from profdata._sample.model.profile import SampleModel

BITS_OF_PASSES = {"Base": 8, "Pass1": 14, "Pass2": 20, "Pass3": 26, "PassLast": 32}
"""How many bits a flow-sensitive discriminator has by each pass of the compiler."""


def narrowed(model: SampleModel, bits: int) -> SampleModel:
    """The profile with only the low `bits` of each discriminator. Counts that meet are added up."""
    reduction = Reduction()
    reduction.discriminator_bits = 2**32 - 2**bits
    return model.with_table(reduction.apply(model.table))


def as_of_pass(model: SampleModel, last_pass: str | None, marked: bool, warn: Warn) -> SampleModel:
    """The profile as a compiler sees it in that pass. `marked` is `--profile-isfs`."""
    if last_pass is None:
        return model
    if model.flow_sensitive or marked:
        return narrowed(model, BITS_OF_PASSES[last_pass])
    message = "--fs-discriminator-pass has no effect on a profile that is not flow-sensitive"
    warn(Diagnostic("idle-option", message, hint="--profile-isfs says that it is"))
    return model
