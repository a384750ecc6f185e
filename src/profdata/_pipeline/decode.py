"""Recognises a profile by its content, and hands it to its format."""

from __future__ import annotations

from profdata._base.diagnostics import InFile, Warn, error
from profdata._base.hints import NamedTuple, Sequence
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core import family as protocols
from profdata._core.family import Format, Model, ThreadContext
from profdata._core.settings import Settings
from profdata._io.packing import HEAD_SIZE, HeadCheck
from profdata._labels.block import read_labels
from profdata._native.names import Names
from profdata._pipeline.families import (
    CONTAINERS,
    DEFAULT_FAMILY,
    FAMILIES,
    noun_of,
    share_a_file,
)

_FIRST_LOOK = 1024
_USUAL_DIRECTIVES = (b":ir", b":fe", b":csir", b":temporal_prof_traces")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_WIDE_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Recognised(NamedTuple):
    """What the first bytes of a file say."""

    family: str
    """For a container, the expected family if it can hold that, and else the first that it can."""
    encoding: str
    format: Format


def without_byte_order_mark(content: memoryview) -> memoryview:
    """The content without the UTF-8 mark that editors on Windows put before text."""
    return content[3:] if content[:3] == _BYTE_ORDER_MARK else content


def recognise(content: memoryview, expected: str | None = None) -> Recognised:
    """The family and the encoding of content that is not empty.

    Raises if it is not a profile, or not of the expected family.
    """
    found = _claimed(without_byte_order_mark(content), expected or DEFAULT_FAMILY)
    if found and (expected is None or share_a_file(expected, found.family)):
        return found
    message = FAMILIES[expected or DEFAULT_FAMILY].unrecognized
    if found:
        raise error("wrong-family", f"{message}: this is {noun_of(found.family)}")
    if bytes(content[:2]) in _WIDE_BYTE_ORDER_MARKS:
        raise error("not-utf8", f"{message}: the file is UTF-16 text", hint="save it as UTF-8")
    if not any(content[:64]):
        message += ": the file starts with zeros, as after a crash or a full disk"
    raise error("unrecognized", message)


def _claimed(content: memoryview, expected: str) -> Recognised | None:
    """The expected family is asked first, so that the others are mostly not imported."""
    for name, row in ({expected: FAMILIES[expected]} | FAMILIES).items():
        if encoding := row.load().recognise(content):
            return Recognised(name, encoding, row.load())
        if row.container and (encoding := CONTAINERS[row.container].load().recognise(content)):
            return Recognised(name, encoding, CONTAINERS[row.container].load())
    first_line = str(content[:256], "utf-8", "replace").partition("\n")[0]
    start = first_line[:8]
    is_text = all(char.isspace() or (char.isprintable() and char != "\ufffd") for char in start)
    if is_text and _starts_like_a_profile(content):
        return Recognised(expected, "text", FAMILIES[expected].load())
    return None


def _starts_like_a_profile(text: memoryview) -> bool:
    """Tells a text profile, even one with a faulty line, from a log or an XML file.

    It starts with a usual directive or like a record, of counters or of samples.
    """
    for size in (_FIRST_LOOK, HEAD_SIZE):
        head = bytes(text[:size])
        lines = [line for line in head.splitlines() if line.lstrip()[:1] not in (b"", b"#")][:4]
        if len(lines) == 4 or len(head) < size:
            break
    else:
        # Only long names or comments fill so much. So does JSON that is written on one line.
        if len(lines) < 3:
            return not (lines and (b'"' in lines[0] or b"\0" in lines[0]))
    while lines and _is_directive(lines[0]):
        if lines.pop(0).strip().lower() in _USUAL_DIRECTIVES:
            return True
    if not lines or any(map(_is_sample_line, lines[1:3])):
        return True
    # After a name come a hash, a number of counters and a counter. One of them may be faulty.
    numbers = sum(map(_is_number, lines[1:]))
    return numbers >= 2 or numbers == len(lines[1:]) == 1


def _is_directive(line: bytes) -> bool:
    word = line.strip()
    return word.startswith(b":") and word[1:].replace(b"_", b"").isalpha()


def _is_number(line: bytes) -> bool:
    word = line.strip().lower()
    return word.isdigit() or (word.startswith(b"0x") and not word[2:].strip(b"0123456789abcdef"))


def _is_sample_line(line: bytes) -> bool:
    """An indented location, and then a count or an inlinee with its count."""
    location, _, rest = line.partition(b":")
    is_location = line[:1].isspace() and location.strip().replace(b".", b"").isdigit()
    return is_location and (rest.lstrip()[:1].isdigit() or rest.split(b":")[-1].strip().isdigit())


def start_check(expected: str | None) -> HeadCheck:
    """Refuses a large file that is no profile of the expected family, before it is loaded."""

    def check(head: bytes) -> None:
        recognise(memoryview(head), expected)

    return check


def _refuse_lone_carriage_returns(text: memoryview) -> None:
    """After a first `#`, such a file would be one comment, and so an empty profile."""
    head = bytes(text[: 64 << 10])
    if b"\n" not in head and b"\r" in head.rstrip():
        raise error("malformed", "the lines end in CR alone, not in LF or CRLF", line=1)


class Decoder:
    """Reads files of any format on one thread, and keeps what they have in common."""

    def __init__(
        self,
        family: str | None = None,
        settings: Settings | None = None,
        workers: Workers = ONE_THREAD,
        *,
        is_lone: bool = False,
    ) -> None:
        self.context = ThreadContext(settings or Settings(), workers, Names(), is_lone)
        self._family = family
        self._decoders: dict[type[Format], protocols.Decoder] = {}
        self._latest: tuple[protocols.Decoder, str] | None = None

    def decode(
        self, content: memoryview, file: str, warn: Warn, wanted: Sequence[bytes] | None = None
    ) -> Sequence[Model]:
        """A model for each family in the file, and so none for an empty file.

        With `wanted`, a file that has an index of its functions may yield only those.
        """
        with InFile(file, warn) as warn_of_file:
            return self._decode(content, warn_of_file, wanted) if content else ()

    def repeats(self, content: memoryview, is_followed: bool) -> protocols.Repeats | None:
        """A quick way to add further files like the one that was just decoded, if there is one."""
        decoder, encoding = self._latest or (None, "")
        make = getattr(decoder, "repeats", None)
        return make(content, encoding, is_followed) if make else None

    def _decode(
        self, content: memoryview, warn: Warn, wanted: Sequence[bytes] | None
    ) -> Sequence[Model]:
        _, encoding, format = recognise(content, self._family)
        content = without_byte_order_mark(content)
        if encoding == "text":
            _refuse_lone_carriage_returns(content)
        # Two threads that load a format at the same moment each make an object of its class.
        if type(format) not in self._decoders:
            self._decoders[type(format)] = format.decoder(self.context)
        decoder = self._decoders[type(format)]
        self._latest = decoder, encoding
        models = decoder.decode(content, encoding, warn, wanted)
        labels = read_labels(format.label_place(content, encoding), warn)
        return [model.with_labels(labels) for model in models] if labels else models
