"""An instrumentation profile: tables of records, and what stands beside them."""

from __future__ import annotations

from profdata._base.hints import Mapping, NamedTuple
from profdata._core.origin import Origin
from profdata._core.releases import Release
from profdata._instr.kernels.records import Records
from profdata._instr.model.bitmaps import BitmapLayout, layout_written_by
from profdata._instr.model.kinds import FLAGS, IR, Flag, flag_names, kind_names
from profdata._instr.model.producers import Producer
from profdata._labels.model import Labels
from profdata._native.column import counting
from profdata._native.names import Names


class Trace(NamedTuple):
    """The name hashes of one run's functions, in the order of their first calls."""

    weight: int
    functions: tuple[int, ...]


class InstrModel(NamedTuple):
    """One instrumentation profile in memory.

    As read, its records are in the file's order and may repeat. A merge leaves one sorted table.
    """

    tables: tuple[Records, ...]
    """A raw file has one for each module. Runs of one module share all but their counts."""
    flags: int = 0
    producers: frozenset[Producer] = frozenset()
    binary_ids: tuple[bytes, ...] = ()
    vtable_names: frozenset[bytes] = frozenset()
    traces: tuple[Trace, ...] = ()
    trace_stream_size: int = 0
    """How many traces `traces` is a sample of."""
    declares_front_end: bool = False
    """It is text with the directive `:fe`, which must not be merged with IR profiles."""
    labels: Labels = {}
    origin: Origin | None = None
    stated_layouts: Mapping[BitmapLayout, str] = {}
    """What a reader or a merge knows of the bitmaps. Read it through `bitmap_layouts`."""
    joined_statics: bool = False
    """A merge met both spellings of a static function, and kept the one with a semicolon."""

    @property
    def family(self) -> str:
        return "instr"

    @property
    def kind_names(self) -> tuple[str, ...]:
        return kind_names(self.flags)

    @property
    def traits(self) -> tuple[tuple[str, bool], ...]:
        """What profiles must agree on to be added. Unmarked front-end records go with IR ones."""
        traits = [(flag.meaning, self.has(flag)) for flag in FLAGS if flag.changes_counters]
        if self.has(IR) or self.declares_front_end:
            traits.append((IR.meaning, self.has(IR)))
        return tuple(traits)

    def with_labels(self, labels: Labels) -> InstrModel:
        return self._replace(labels=labels)

    def has(self, flag: Flag) -> bool:
        """Whether the flag is set."""
        return bool(self.flags & flag.mask)

    def made_before(self, release: Release) -> bool:
        """Whether every input is known to come from an earlier release."""
        return all(producer.releases.last < release for producer in self.producers)

    @property
    def flag_names(self) -> tuple[str, ...]:
        """The names of the flags that are set."""
        return flag_names(self.flags)

    @property
    def bitmap_layouts(self) -> Mapping[BitmapLayout, str]:
        """The layouts of its MC/DC bitmaps, each with the first input that had it, or "".

        With more than one, their bits may have been mixed. A layout outlasts the records that
        `--sparse` drops, because llvm-cov applies it to the program's mapping even so.
        """
        if self.stated_layouts or not any(len(table.bitmaps) for table in self.tables):
            return self.stated_layouts
        return {layout_written_by(producer.releases): "" for producer in self.producers}

    @property
    def function_count(self) -> int:
        return sum(map(len, self.tables))

    @property
    def records(self) -> Records:
        """All records in one table, which is built anew if there are several."""
        if len(self.tables) == 1:
            return self.tables[0]
        joined = Records(self.tables[0].names)
        for table in self.tables:
            joined.append(table, counting(len(table)))
        return joined

    def with_records(self, records: Records) -> InstrModel:
        """The profile with this one table in place of its own."""
        return self._replace(tables=(records,))

    def symbols(self) -> Names:
        """The names that a value or a trace can be spelled with: its functions and vtables."""
        names = Names()
        self.records.with_names_in(names)
        for name in self.vtable_names:
            names.add(name)
        return names
