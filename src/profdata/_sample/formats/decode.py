"""From the bytes of any sample encoding to the model."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._base.text import to_text
from profdata._native.column import Column
from profdata._sample.formats.detect import leading_lines, recognise
from profdata._sample.formats.faults import HASHED_MARK
from profdata._sample.formats.read_extensible import read_extensible
from profdata._sample.formats.reading import ReaderCache
from profdata._sample.formats.sections import SectionTable, read_section_table
from profdata._sample.model.profile import SampleModel
from profdata._sample.model.selection import functions_named, leaf_hashes, spells_hash

if TYPE_CHECKING:
    from profdata._sample.formats import read_binary, read_text
else:
    read_binary = optional.later("profdata._sample.formats.read_binary")
    read_text = optional.later("profdata._sample.formats.read_text")

# Fewer than one hash in ten thousand is shorter, and no function's name is such a number.
_DIGITS_OF_A_HASH = range(16, 21)


class SampleDecoder:
    """Reads the files of one thread. Its models share their names, and copy what they need."""

    def __init__(self) -> None:
        self._reader_cache = ReaderCache()

    def decode(self, content: memoryview, warn: Warn) -> SampleModel:
        model = self._read(content, warn, None)
        _warn_of_spelled_hashes(model, warn)
        return model

    def decode_functions(
        self, content: memoryview, wanted: Sequence[bytes], warn: Warn
    ) -> SampleModel:
        """Only the functions with these names, through the offset table if there is one."""
        return functions_named(self._read(content, warn, Column(leaf_hashes(wanted))), wanted)

    def section_table(self, content: memoryview) -> SectionTable | None:
        """The table of sections; None unless the content is Extensible Binary."""
        return read_section_table(content) if recognise(content) == "extbinary" else None

    def _read(self, content: memoryview, warn: Warn, wanted: Column | None) -> SampleModel:
        match recognise(content):
            case "extbinary":
                return read_extensible(content, self._reader_cache, warn, wanted)
            case "compbinary":
                return read_binary.read_compact(content, self._reader_cache, wanted)
            case "binary":
                return read_binary.read_binary(content, self._reader_cache)
            case "text":
                return read_text.read_text(content, self._reader_cache)
            case "gcc":
                from profdata._sample.formats.gcc import read_gcc

                return read_gcc(content, self._reader_cache)
        comments, lines = leading_lines(content, 1)
        # Text that we wrote without functions is as good an input as the empty file it would be.
        if not lines and any(comment.startswith(b"# profdata") for comment in comments):
            return read_text.read_text(content, self._reader_cache)
        cause = "its first line is not 'mangled_name:NUM:NUM'" if lines else "it has no function"
        raise error("unrecognized", f"Unrecognized sample profile encoding format: {cause}")


def _warn_of_spelled_hashes(model: SampleModel, warn: Warn) -> None:
    """llvm-profdata writes such a file from a hashed one, and compilers ignore it in silence."""
    name = model.table.name(0) if len(model.table) else None
    if isinstance(name, bytes) and spells_hash(name, _DIGITS_OF_A_HASH):
        warn(
            Diagnostic(
                "hashes-as-names",
                "the names are hashes spelled in decimal, which no compiler will match",
                function=to_text(name),
                hint="convert the hashed original instead, or write this one as text and make "
                f"'{HASHED_MARK.decode()}' its first line",
            )
        )
