"""A profile's counts as a table that data frame libraries take."""

from __future__ import annotations

from collections.abc import Mapping

from profdata._base.text import counted
from profdata._compare.export import as_unicode
from profdata._compare.kernels.arrow import stream_capsule
from profdata._compare.kernels.count_rows import CounterRows, LineRows
from profdata._instr.model.profile import InstrModel
from profdata._native.column import Column
from profdata._native.names import Names
from profdata._sample.model.profile import SampleModel

# Arrow's letters for integers of 64 bits. Only counts and hashes need all of the bits.
_SIGNED, _UNSIGNED = b"l", b"L"


class Table:
    """One row for each counter or sample line. It can be read any number of times.

    Pass it to `pandas.DataFrame.from_arrow`, `polars.DataFrame`, `pyarrow.table` or DuckDB.
    """

    _columns: Mapping[str, tuple[bytes, Column, Names | None]]

    @classmethod
    def _of(cls, **columns: tuple[bytes, Column, Names | None]) -> Table:
        table = cls()
        table._columns = columns
        return table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface, which lets a producer keep its own schema."""
        return stream_capsule([(name.encode(), *rest) for name, rest in self._columns.items()])

    def __len__(self) -> int:
        return len(self._columns["count"][1])

    def __repr__(self) -> str:
        return f"<Table of {counted(len(self), 'row')}: {', '.join(self._columns)}>"


def table_of_counters(model: InstrModel) -> Table:
    """A row for each counter."""
    rows = CounterRows(model.records, as_unicode(model.records.names))
    return Table._of(
        function=(_SIGNED, rows.function, rows.functions),
        hash=(_UNSIGNED, rows.hash, None),
        counter=(_SIGNED, rows.counter, None),
        count=(_UNSIGNED, rows.count, None),
    )


def table_of_lines(model: SampleModel) -> Table:
    """A row for each line, those of inlinees included."""
    rows = LineRows(model.table, as_unicode(model.table.names))
    return Table._of(
        function=(_SIGNED, rows.function, rows.functions),
        context=(_SIGNED, rows.context, rows.contexts),
        leaf=(_SIGNED, rows.leaf, rows.leaves),
        depth=(_SIGNED, rows.depth, None),
        stack=(_UNSIGNED, rows.stack, None),
        line=(_SIGNED, rows.line, None),
        discriminator=(_SIGNED, rows.discriminator, None),
        count=(_UNSIGNED, rows.count, None),
    )
