"""Sample profiles as the pipeline sees them.

This is a table of formats: the readers and writers are imported when a file first needs them.
"""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._core.family import LabelPlace, Model, NameOf, Parts, ThreadContext, WriteRequest
from profdata._sample.formats.detect import recognise
from profdata._sample.settings import SampleReading

if TYPE_CHECKING:
    from profdata._base.ratio import Ratio
    from profdata._sample.model.profile import SampleModel
    from profdata._sample.ops.merge import SampleSum


class SampleFamily:
    """Text, Binary, Compact Binary, Extensible Binary and GCC's encoding."""

    def recognise(self, content: memoryview) -> str | None:
        return recognise(content)

    def decoder(self, context: ThreadContext) -> _Decoder:
        return _Decoder(context.settings.get(SampleReading))

    def label_place(self, content: memoryview, encoding: str) -> LabelPlace | None:
        from profdata._sample.formats.label_places import label_place

        return label_place(content, encoding)

    def encode(self, models: Sequence[Model], request: WriteRequest) -> Parts:
        from profdata._sample.writing import sample_file

        return sample_file(models, request)

    def new_sum(self, context: ThreadContext) -> SampleSum:
        from profdata._sample.ops.merge import SampleSum

        return SampleSum(context.workers)

    def total_of(self, total: SampleSum, name_of: NameOf, warn: Warn) -> int:
        from profdata._sample.ops import scaling

        return scaling.total_of(total.table_so_far(name_of, warn))

    def scale(self, total: SampleSum, factor: Ratio, name_of: NameOf, warn: Warn) -> None:
        from profdata._sample.ops import scaling

        total.replace_table(scaling.scaled_table(total.table_so_far(name_of, warn), factor, warn))


class _Decoder:
    def __init__(self, options: SampleReading) -> None:
        from profdata._sample.formats.decode import SampleDecoder

        self._decoder = SampleDecoder()
        self._most_symbols = options.most_symbols

    def decode(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> list[SampleModel]:
        if wanted is None:
            model = self._decoder.decode(content, warn)
        else:
            model = self._decoder.decode_functions(content, wanted, warn)
        return [model._replace(symbols=model.symbols[: self._most_symbols])]
