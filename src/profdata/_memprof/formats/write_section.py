"""Writes the MemProf section of an indexed file."""

from __future__ import annotations

import struct

from profdata._base.diagnostics import KernelFault, error
from profdata._memprof.formats.data_accesses import encode_data_accesses
from profdata._memprof.kernels.write_section import SectionWriter
from profdata._memprof.model.fields import Schema, layout
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.summary import summarise
from profdata._memprof.model.versions import SECTION_VERSIONS
from profdata._native.buffer import Buffer

_LIMITS = {
    "bucket-too-long": "{value:,} items of the memory profile fall into one bucket of a hash table",
    "too-many-stacks": "the call stacks take {value:,} words, more than 32 bits can refer to",
}


def write_section(out: Buffer, model: MemoryModel, number: int, schema: Schema) -> None:
    """Append the section to `out`, which holds the file so far.

    Callees and data accesses are left out if the version has no place for them.
    """
    try:
        _write(out, model, number, schema)
    except KernelFault as fault:
        raise error("limit-exceeded", _LIMITS[fault.reason].format(value=fault.value)) from None


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def _write(out: Buffer, model: MemoryModel, number: int, schema: Schema) -> None:
    version = SECTION_VERSIONS[number]
    records = model.records()
    start = len(out)
    words = {"version": number, "data_accesses": 0}
    out.write(bytes(8 * len(version.header)))
    if version.has_summary:
        summary = summarise(records)
        out.write(struct.pack("<I", len(summary)) + _words(*summary))
    out.write(_words(len(schema), *schema))

    writer = SectionWriter(records, model.table_order(records), out)
    if "stack_array" in version.header:
        words["stack_array"] = writer.write_arrays()
    words["record_items"] = len(out)
    words["record_table"] = writer.write_records(
        layout(schema), version.reference_width, callees=version.has_callees
    )
    if "frame_table" in version.header:
        words["frame_items"] = len(out)
        words["frame_table"] = writer.write_frame_table()
    if "stack_table" in version.header:
        words["stack_items"] = len(out)
        words["stack_table"] = writer.write_stack_table()
    if "data_accesses" in version.header and not model.data_accesses.is_empty:
        words["data_accesses"] = len(out)
        out.write(encode_data_accesses(model.data_accesses))
    out.patch(start, _words(*(words[name] for name in version.header)))
