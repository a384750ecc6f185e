"""Recognises a profile by its content, and hands it to the right reader."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._base.teamwork import Teamwork
from profdata._instr.formats import errors
from profdata._instr.formats.layouts import INDEXED_MAGIC, MEMPROF_MAGIC, RAW_MAGICS
from profdata._instr.model.profile import InstrModel
from profdata._native.names import Names
from profdata._pipeline.families import FAMILY_NOUNS, Family, Model

if TYPE_CHECKING:
    from profdata._instr.formats.correlation.correlator import Correlator
    from profdata._instr.formats.raw.decoder import RawDecoder
    from profdata._sample.formats.decode import SampleDecoder

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_WIDE_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
_INSTR_MAGICS = {
    INDEXED_MAGIC.to_bytes(8, "little"): "indexed",
    MEMPROF_MAGIC.to_bytes(8, "little"): "memprof",
    **{magic.to_bytes(8, "little"): "raw" for magic in RAW_MAGICS},
    **{magic.to_bytes(8, "big"): "raw" for magic in RAW_MAGICS},
}
_UNRECOGNIZED = {
    "instr": "unrecognized instrumentation profile encoding format",
    "sample": "Unrecognized sample profile encoding format",
}


class Format(NamedTuple):
    family: Family
    encoding: str


def without_byte_order_mark(content: memoryview) -> memoryview:
    return content[3:] if content[:3] == _BYTE_ORDER_MARK else content


def recognise(content: memoryview, expected: Family | None = None) -> Format:
    """The content is not empty. Raises if it is no profile, or not of the expected family."""
    found = _recognise(without_byte_order_mark(content), expected)
    if found and expected in (None, found.family):
        return found
    message = _UNRECOGNIZED[expected or "instr"]
    if found:
        raise error("wrong-family", f"{message}: this is {FAMILY_NOUNS[found.family]}")
    if bytes(content[:2]) in _WIDE_BYTE_ORDER_MARKS:
        raise error("not-utf8", f"{message}: the file is UTF-16 text", hint="save it as UTF-8")
    if not any(content[:64]):
        message += ": the file starts with zeros, as after a crash or a full disk"
    raise error("unrecognized", message)


def _recognise(content: memoryview, expected: Family | None) -> Format | None:
    start = bytes(content[:8])
    if encoding := _INSTR_MAGICS.get(start):
        if encoding == "memprof":
            raise errors.memory_profile()
        return Format("instr", encoding)
    if start and any(magic.startswith(start) for magic in _INSTR_MAGICS):
        raise errors.cut_short(len(content), 16, "header", exact=False)

    from profdata._sample.formats.detect import recognise as recognise_sample

    if encoding := recognise_sample(content):
        return Format("sample", encoding)
    first_line = str(content[:256], "utf-8", "replace").partition("\n")[0]
    if all(char.isspace() or (char.isprintable() and char != "\ufffd") for char in first_line[:8]):
        return Format(expected or "instr", "text")
    return None


def _refuse_lone_carriage_returns(text: memoryview) -> None:
    """After a first `#`, such a file would be one comment, and so an empty profile."""
    head = bytes(text[: 64 << 10])
    if b"\n" not in head and b"\r" in head.rstrip():
        raise error("malformed", "the lines end in CR alone, not in LF or CRLF", line=1)


class Decoder:
    """One for each thread: it keeps what the files of one merge have in common."""

    def __init__(
        self,
        family: Family | None = None,
        correlator: Correlator | None = None,
        team: Teamwork | None = None,
    ) -> None:
        self._team = team or Teamwork()
        self.names = Names()
        self._correlator = correlator
        self._family = family

    def decode(
        self, content: memoryview, file: str, warn: Warn, wanted: Sequence[bytes] | None = None
    ) -> Model | None:
        """None for an empty file. The model keeps no view of the content.

        With `wanted`, a file that has an index of its functions may yield only those.
        """

        def warn_of_file(warning: Diagnostic) -> None:
            warning.file = warning.file or file
            warn(warning)

        try:
            return self._decode(content, warn_of_file, wanted) if content else None
        except ProfileError as problem:
            problem.diagnostic.file = problem.diagnostic.file or file
            raise

    def _decode(self, content: memoryview, warn: Warn, wanted: Sequence[bytes] | None) -> Model:
        # Most inputs of a large merge are raw, and every step here holds up the other threads.
        if self._family != "sample" and _INSTR_MAGICS.get(bytes(content[:8])) == "raw":
            return self._decode_instr(content, "raw", warn, wanted)
        found = recognise(content, self._family)
        content = without_byte_order_mark(content)
        if found.encoding == "text":
            _refuse_lone_carriage_returns(content)
        model = self._decode_counts(content, found, warn, wanted)
        if found.encoding == "raw":
            return model
        from profdata._labels.block import read_labels

        return model._replace(labels=read_labels(content, found.encoding, warn))

    def _decode_counts(
        self, content: memoryview, found: Format, warn: Warn, wanted: Sequence[bytes] | None
    ) -> Model:
        family, encoding = found
        if family == "sample":
            if wanted is not None:
                return self._sample.decode_functions(content, wanted, warn)
            return self._sample.decode(content, warn)
        return self._decode_instr(content, encoding, warn, wanted)

    def _decode_instr(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> InstrModel:
        try:
            if encoding == "raw":
                return self._raw.decode(content, warn)
            if encoding == "indexed":
                from profdata._indexed.reader import decode_indexed

                return decode_indexed(content, self.names, wanted)
            from profdata._instr.formats.text import decode_text

            return decode_text(content, self.names)
        except KernelFault as fault:
            raise errors.from_fault(fault) from None

    @cached_property
    def _raw(self) -> RawDecoder:
        from profdata._instr.formats.raw.decoder import RawDecoder

        return RawDecoder(self.names, self._correlator, self._team)

    @cached_property
    def _sample(self) -> SampleDecoder:
        from profdata._sample.formats.decode import SampleDecoder

        return SampleDecoder()
