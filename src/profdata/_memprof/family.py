"""Memory profiles as the pipeline sees them. The indexed encoding is in `_indexed`.

This is a table of formats: each reader and writer is imported when a file first needs it.
"""

from __future__ import annotations

from profdata._base.diagnostics import Warn, error
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._core.family import LabelPlace, Model, Parts, ThreadContext, WriteRequest
from profdata._memprof.formats.detect import recognise
from profdata._memprof.formats.label_places import label_place
from profdata._memprof.settings import MemoryReading

if TYPE_CHECKING:
    from profdata._memprof.model.profile import MemoryModel
    from profdata._memprof.ops.merge import MemorySum


class MemoryFamily:
    """Raw files, and YAML as the text encoding."""

    def recognise(self, content: memoryview) -> str | None:
        return recognise(content)

    def decoder(self, context: ThreadContext) -> _Decoder:
        return _Decoder(context.settings.get(MemoryReading))

    def label_place(self, content: memoryview, encoding: str) -> LabelPlace | None:
        return label_place(content, encoding)

    def encode(self, models: Sequence[Model], request: WriteRequest) -> Parts:
        from profdata._memprof.writing import yaml_file

        if request.encoding != "text":
            cause = f"{request.encoding} is an encoding of sample profiles"
            raise error("bad-option", f"unknown format is specified: {cause}")
        return yaml_file(models, request)

    def new_sum(self, context: ThreadContext) -> MemorySum:
        from profdata._memprof.ops.merge import MemorySum

        return MemorySum()


class _Decoder:
    def __init__(self, options: MemoryReading) -> None:
        self._options = options

    def decode(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> list[MemoryModel]:
        if encoding == "raw":
            from profdata._memprof.formats.read_raw import decode_raw

            return [decode_raw(content, self._options.binaries, warn)]
        if not recognise(content):
            cause = "text is a memory profile only if it starts with '---'"
            raise error(
                "wrong-family", f"invalid instrumentation profile data (bad magic): {cause}"
            )
        from profdata._memprof.formats.read_yaml import decode_yaml

        return [decode_yaml(content)]
