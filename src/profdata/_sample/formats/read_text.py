"""Reads the text encoding."""

from profdata._base.diagnostics import KernelFault
from profdata._base.text import printable, to_text
from profdata._core.origin import Origin
from profdata._native.cursor import Cursor
from profdata._sample.formats.detect import leading_lines
from profdata._sample.formats.faults import HASHED_MARK, SUFFIX_MARK, text_error
from profdata._sample.formats.reading import ReaderCache, finished
from profdata._sample.kernels.builder import SampleBuilder
from profdata._sample.kernels.read_text import TextReader
from profdata._sample.model.profile import SampleModel

_LONGEST_QUOTE = 200


def read_text(content: memoryview, reader_cache: ReaderCache) -> SampleModel:
    """The profile in a text file. If the file repeats a function, the repeats are added up."""
    comments, _ = leading_lines(content, 1)
    hashed = HASHED_MARK in comments
    cache = reader_cache.names(hashed=hashed)
    builder = SampleBuilder(cache.names, hashed)
    reader = TextReader(builder, cache)
    try:
        reader.read(Cursor(content))
    except KernelFault as fault:
        raise text_error(fault, _quote(content, fault.place)) from None
    return SampleModel(
        finished(builder),
        probes=reader.probes,
        contexts=reader.contexts,
        unique_suffixes=hashed and SUFFIX_MARK in comments,
        origin=Origin("text"),
    )


def _quote(content: memoryview, number: int) -> str:
    line = bytes(content).split(b"\n", number)[number - 1].rstrip()
    return printable(to_text(line[:_LONGEST_QUOTE])) + ("..." if line[_LONGEST_QUOTE:] else "")
