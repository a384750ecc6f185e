"""Reads the YAML of LLVM's MemProfYAML.h, in the forms of all releases."""

from __future__ import annotations

from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._memprof.formats.errors import malformed
from profdata._memprof.formats.yaml_events import YamlEvents, parse_number
from profdata._memprof.kernels.sites import Sites
from profdata._memprof.model.data_accesses import Accesses, DataAccessSum, Location, Symbol
from profdata._memprof.model.fields import FIELD_NAMED, FIELDS, HISTOGRAM_SIZE
from profdata._memprof.model.names import data_name, function_name
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.versions import YAML_SINCE

_FRAME_KEYS = ("Function", "LineOffset", "Column", "IsInlineFrame")
# It is an address in the process that printed the text.
_HISTOGRAM_POINTER = FIELDS[HISTOGRAM_SIZE + 1]


def decode_yaml(content: memoryview) -> MemoryModel:
    """Several documents, and several records of one function, are added up."""
    reader = _Reader(YamlEvents(bytes(content)))
    reader.read()
    return MemoryModel(
        reader.sites,
        YAML_SINCE,
        data_accesses=reader.data_accesses.total(),
        origin=Origin("text", read_by=Releases(YAML_SINCE)),
    )


class _Reader:
    def __init__(self, events: YamlEvents) -> None:
        self._yaml = events
        self._guids: dict[str, int] = {}
        self.sites = Sites()
        self.data_accesses = DataAccessSum()

    def read(self) -> None:
        for _ in self._yaml.documents():
            for key in self._yaml.keys((), ("HeapProfileRecords", "DataAccessProfiles")):
                if key == "DataAccessProfiles":
                    self._read_data_accesses()
                    continue
                for _ in self._yaml.items():
                    self._read_record()

    def _read_record(self) -> None:
        function = 0
        allocations: list[tuple[int, dict[int, int]]] = []
        calls: list[tuple[int, list[int]]] = []
        for key in self._yaml.keys(("GUID",), ("AllocSites", "CallSites")):
            if key == "GUID":
                function = self.sites.list_function(self._guid())
            elif key == "AllocSites":
                allocations = [self._allocation_site() for _ in self._yaml.items()]
            else:
                calls = [self._call_site() for _ in self._yaml.items()]
        for stack, fields in allocations:
            self.sites.list_allocation(function, stack, fields)
        for stack, callees in calls:
            self.sites.list_call_site(function, stack, callees)

    def _allocation_site(self) -> tuple[int, dict[int, int]]:
        stack, fields = 0, {}
        for key in self._yaml.keys(("Callstack", "MemInfoBlock")):
            if key == "Callstack":
                stack = self._stack()
                continue
            for name in self._yaml.keys((), FIELD_NAMED):
                field = FIELD_NAMED[name]
                value = self._yaml.number(field.width)
                fields[field.tag] = 0 if field is _HISTOGRAM_POINTER else value
        return stack, fields

    def _call_site(self) -> tuple[int, list[int]]:
        if self._yaml.is_list:  # As LLVM 20 has it.
            return self._stack(), []
        stack, callees = 0, []
        for key in self._yaml.keys(("Frames",), ("CalleeGuids",)):
            if key == "Frames":
                stack = self._stack()
            else:
                callees = [self._guid() for _ in self._yaml.items()]
        return stack, callees

    def _stack(self) -> int:
        stack: int = self.sites.stacks.add([self._frame() for _ in self._yaml.items()])
        return stack

    def _frame(self) -> tuple[int, int, int, bool]:
        guid, line, column, is_inline = 0, 0, 0, False
        for key in self._yaml.keys(_FRAME_KEYS):
            if key == "Function":
                guid = self._guid()
            elif key == "LineOffset":
                line = self._yaml.number(4)
            elif key == "Column":
                column = self._yaml.number(4)
            else:
                is_inline = self._yaml.truth()
        return guid, line, column, is_inline

    def _guid(self) -> int:
        line, text = self._yaml.line, self._yaml.text()
        if text not in self._guids:
            self._guids[text] = self._parse_guid(text, line)
        return self._guids[text]

    def _parse_guid(self, text: str, line: int) -> int:
        if text[:2].lower() == "0x":
            return parse_number(text, 8, line)
        if not text.strip("0123456789"):
            raise malformed(f"use a hexadecimal GUID or a function, not '{text[:80]}'", line=line)
        names = self.sites.stacks.names
        guid: int = names.hash(names.add(function_name(text.encode())))
        return guid

    def _read_data_accesses(self) -> None:
        lists = ("SampledRecords", "KnownColdSymbols", "KnownColdStrHashes")
        for key in self._yaml.keys((), lists):
            for _ in self._yaml.items():
                if key == "SampledRecords":
                    self._read_sampled_record()
                elif key == "KnownColdSymbols":
                    self.data_accesses.add_cold(data_name(self._name()))
                else:
                    self.data_accesses.add_cold(self._yaml.number(8))

    def _read_sampled_record(self) -> None:
        line = self._yaml.line
        symbols: list[Symbol] = []
        accesses = Accesses(0, ())
        for key in self._yaml.keys((), ("Symbol", "Hash", "AccessCount", "Locations")):
            if key == "AccessCount":
                accesses = accesses._replace(total=self._yaml.number(8))
            elif key == "Locations":
                locations = tuple(self._location() for _ in self._yaml.items())
                accesses = accesses._replace(locations=locations)
            else:
                symbols.append(data_name(self._name()) if key == "Symbol" else self._yaml.number(8))
        if len(symbols) != 1:
            raise malformed("a sampled record needs either 'Symbol' or 'Hash'", line=line)
        self.data_accesses.add_sampled(symbols[0], accesses)

    def _location(self) -> Location:
        file, line = b"", 0
        for key in self._yaml.keys(("FileName", "Line")):
            if key == "FileName":
                file = self._name()
            else:
                line = self._yaml.number(4)
        return file, line

    def _name(self) -> bytes:
        """An indexed file separates names with the byte 1."""
        line, name = self._yaml.line, self._yaml.text().encode()
        if not name or b"\x01" in name:
            raise malformed("a name is empty, or holds the byte 1", line=line)
        return name
