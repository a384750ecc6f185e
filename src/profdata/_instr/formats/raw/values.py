"""The value data of a module's runs: call targets, vtables and sizes of memory operations."""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault
from profdata._instr.formats import errors
from profdata._instr.formats.raw.header import Header
from profdata._instr.kernels.raw_values import AddressMap, ValueReader
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.statistics import kinds_in_use
from profdata._instr.model.kinds import VALUE_KINDS
from profdata._native.cursor import Cursor


class ModuleValues:
    """Reads each run's value data, and turns the addresses in it into name hashes."""

    def __init__(self, template: Records) -> None:
        self._reader = ValueReader(template, len(VALUE_KINDS))
        used = kinds_in_use(template)
        self._named_kinds = [
            (number, kind.names)
            for number, kind in enumerate(VALUE_KINDS)
            if kind.names and used >> number & 1
        ]
        self._functions: AddressMap | None = None
        self._address_field = (0, 0)

    def read(self, content: memoryview, header: Header, records: Records) -> tuple[Records, int]:
        """The records with their values, and the offset at which those end."""
        cursor = Cursor(content, header.end, big_endian=header.encoding.big_endian)
        try:
            records = self._reader.read(cursor, records)
        except KernelFault as fault:
            if fault.reason != "truncated":
                raise
            needed = fault.place + fault.value
            raise errors.cut_short(len(content), needed, "value data", exact=False) from None
        for kind, symbols in self._named_kinds:
            resolve = self._resolve_functions if symbols == "functions" else _resolve_vtables
            resolve(content, header, records, kind)
        return records, cursor.offset

    def _resolve_functions(
        self, content: memoryview, header: Header, records: Records, kind: int
    ) -> None:
        section = header.section(content, "records")
        known = self._functions
        if known and known.resolve_if_moved(records, kind, section, *self._address_field):
            return
        layout = header.encoding.record
        self._address_field = layout.fields["function_address"]
        starts = layout.column(section, "function_address")
        self._functions = AddressMap(starts, records.name_hashes())
        self._functions.resolve(records, kind)


def _resolve_vtables(content: memoryview, header: Header, records: Records, kind: int) -> None:
    section = header.section(content, "vtables")
    layout = header.encoding.vtable_record
    fields = (layout.column(section, name) for name in ("address", "name_hash", "size"))
    AddressMap(*fields).resolve(records, kind)
