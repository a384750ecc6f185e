"""What the readers of all encodings share."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import error
from profdata._base.hints import TYPE_CHECKING
from profdata._base.text import to_text
from profdata._sample.formats.faults import Reading
from profdata._sample.kernels.name_cache import NameCache
from profdata._sample.kernels.read_binary import BinaryReader
from profdata._sample.kernels.table import SampleTable
from profdata._sample.model.profile import SampleModel

if TYPE_CHECKING:
    from profdata._sample.kernels import builder, read_text
else:
    builder = optional.later("profdata._sample.kernels.builder")
    read_text = optional.later("profdata._sample.kernels.read_text")


class ReaderCache:
    """What one reader keeps from file to file, since files of one program repeat their names."""

    def __init__(self) -> None:
        self._caches = {False: NameCache(), True: NameCache()}
        self._symbol_section = b""
        self._symbols: tuple[bytes, ...] = ()

    def names(self, *, hashed: bool) -> NameCache:
        """The names met so far, or else the hashes. The two are numbered apart."""
        return self._caches[hashed]

    def symbols(self, section: bytes) -> tuple[bytes, ...]:
        """The sorted names in a symbol list. A list that equals the last one is not split again."""
        if section != self._symbol_section:
            self._symbols = tuple(sorted(set(section.split(b"\0")) - {b""}))
            self._symbol_section = section
        return self._symbols


def table_of(reader: BinaryReader) -> SampleTable:
    """The reader's table, with whatever the file repeats added up."""
    table: SampleTable = reader.table
    if not reader.repeats:
        return table
    rebuilt = builder.SampleBuilder(table.names, table.hashed)
    rebuilt.add_table(table)
    return finished(rebuilt)


def with_named_contexts(model: SampleModel, reader_cache: ReaderCache) -> SampleModel:
    """The profile with each name in brackets turned into a context.

    Up to LLVM 13, a binary file spells each context as one name, in brackets.
    """
    if model.hashed or not read_text.any_bracketed(model.table):
        return model
    rebuilt = builder.SampleBuilder(model.table.names)
    with Reading("a context"):
        read_text.TextReader(rebuilt, reader_cache.names(hashed=False)).add_as_contexts(model.table)
    return model._replace(table=finished(rebuilt), contexts=True)


def finished(rebuilt: builder.SampleBuilder) -> SampleTable:
    """The table of one file, whose repeated records must not add up to more than a count holds."""
    table: SampleTable = rebuilt.finish()
    if len(rebuilt.overflowed):
        raise error(
            "malformed",
            "Counter overflow: the file repeats a record, and the sum does not fit 64 bits",
            function=to_text(rebuilt.title(rebuilt.overflowed[0])),
        )
    return table
