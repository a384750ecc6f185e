"""Instrumentation profiles as the pipeline sees them. The indexed encoding is in `_indexed`.

This is a table of formats: each reader and writer is imported when a file first needs it.
"""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault, Warn, error
from profdata._base.functions import cached_property
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._core.family import LabelPlace, Model, NameOf, Parts, ThreadContext, WriteRequest
from profdata._instr.formats import errors
from profdata._instr.formats.layouts import RAW_MAGICS
from profdata._instr.settings import InstrMerging

if TYPE_CHECKING:
    from profdata._base.ratio import Ratio
    from profdata._core.family import Repeats
    from profdata._instr.formats.correlation.correlator import Correlator
    from profdata._instr.formats.raw.decoder import RawDecoder
    from profdata._instr.formats.raw.names import NameReader
    from profdata._instr.formats.raw.plan import RecordSource
    from profdata._instr.formats.raw.recovery.planner import RecoveryPlanner
    from profdata._instr.model.profile import InstrModel
    from profdata._instr.ops.merge import InstrSum

_RAW_STARTS = frozenset(
    start
    for magic in RAW_MAGICS
    for start in (magic.to_bytes(8, "little"), magic.to_bytes(8, "big"))
)


def correlator_of_binaries(paths: Sequence[str], warn: Warn) -> Correlator | None:
    """For binaries that hold the records of their raw profiles. Few do, and None is for none."""
    if not paths:
        return None
    from profdata._instr.formats.correlation.correlator import Correlator

    return Correlator([(path, "binary") for path in paths], warn)


class InstrFamily:
    """The raw and text encodings, and how instrumentation profiles add up.

    Text has no magic number, so the pipeline gives this family the text that no format recognises.
    """

    def recognise(self, content: memoryview) -> str | None:
        start = bytes(content[:8])
        if start in _RAW_STARTS:
            return "raw"
        if 0 < len(start) < 8 and any(magic.startswith(start) for magic in _RAW_STARTS):
            raise errors.cut_short(len(content), 16, "header", exact=False)
        return None

    def decoder(self, context: ThreadContext) -> _Decoder:
        return _Decoder(context)

    def label_place(self, content: memoryview, encoding: str) -> LabelPlace | None:
        if encoding != "text":
            return None
        from profdata._labels.places import Comments

        return Comments(content)

    def encode(self, models: Sequence[Model], request: WriteRequest) -> Parts:
        from profdata._instr.writing import text_file

        if request.encoding != "text":
            cause = f"{request.encoding} is an encoding of sample profiles"
            raise error("bad-option", f"unknown format is specified: {cause}")
        return text_file(models, request)

    def new_sum(self, context: ThreadContext) -> InstrSum:
        from profdata._instr.ops.merge import InstrSum
        from profdata._instr.ops.traces import TraceLimits

        merging = context.settings.get(InstrMerging)
        return InstrSum(context.names, TraceLimits(merging.most_traces, merging.longest_trace))

    def total_of(self, total: InstrSum, name_of: NameOf, warn: Warn) -> int:
        from profdata._instr.ops import scaling

        return scaling.total_of(total.records_so_far())

    def scale(self, total: InstrSum, factor: Ratio, name_of: NameOf, warn: Warn) -> None:
        from profdata._instr.ops import scaling

        records = scaling.scaled_table(total.records_so_far(), factor, warn)
        total.replace_counts(records, lambda trace: scaling.scaled_trace(trace, factor))


class _Decoder:
    def __init__(self, context: ThreadContext) -> None:
        self._context = context

    def decode(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> list[InstrModel]:
        try:
            return [self._raw.decode(content, warn) if encoding == "raw" else self._text(content)]
        except KernelFault as fault:
            raise errors.from_fault(fault) from None

    def repeats(self, content: memoryview, encoding: str, is_followed: bool) -> Repeats | None:
        return self._raw.repeats(content, is_followed) if encoding == "raw" else None

    def _text(self, content: memoryview) -> InstrModel:
        from profdata._instr.formats.text import decode_text

        return decode_text(content, self._context.names)

    @cached_property
    def _raw(self) -> RawDecoder:
        from profdata._instr.formats.raw.decoder import RawDecoder

        correlator = self._context.settings.get(InstrMerging).correlator
        return RawDecoder(self._context, correlator, recovery_planner)


def recovery_planner(names: NameReader, correlator: RecordSource | None) -> RecoveryPlanner:
    """The planner of irregular raw files, which is imported only when one of them is met."""
    from profdata._instr.formats.raw.recovery.planner import RecoveryPlanner

    return RecoveryPlanner(names, correlator)
