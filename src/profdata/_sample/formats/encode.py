"""From the model to the bytes of any sample encoding.

The model must hold only what the encoding and the release can.
"""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault
from profdata._native.buffer import Buffer
from profdata._sample.formats import layouts
from profdata._sample.formats.faults import HASHED_MARK, SUFFIX_MARK
from profdata._sample.formats.prefix import write_prefix, write_summary
from profdata._sample.formats.writable import check_writable, unwritable_name
from profdata._sample.formats.write_extensible import write_extensible
from profdata._sample.formats.writing import Style, function_order
from profdata._sample.kernels.queries import used_names
from profdata._sample.kernels.write_binary import BinaryWriter
from profdata._sample.model.profile import SampleModel, summarise


def encode(model: SampleModel, encoding: str, style: Style) -> Buffer:
    """The bytes of the file. Raises if a name or a count would not read back as it is."""
    check_writable(model, encoding, style)
    try:
        return _WRITERS[encoding](model, style)
    except KernelFault as fault:
        raise unwritable_name(model.table.names[fault.value], encoding, style) from None


def _write_text(model: SampleModel, style: Style) -> Buffer:
    try:
        return _text(model, style, hashed=model.hashed)
    except KernelFault:
        # llvm-profdata writes hashes as names of digits, and text cannot hold an inlinee with such
        # a name. If every name is one, mark the text as hashed, so that it reads back.
        names = map(model.table.names.__getitem__, used_names(model.table))
        if style.release is None and all(map(_is_hash, names)):
            return _text(model, style, hashed=True)
        raise


def _is_hash(name: bytes) -> bool:
    return name.isdigit() and len(name) <= 20 and name == b"%d" % (int(name) % 2**64)


def _text(model: SampleModel, style: Style, *, hashed: bool) -> Buffer:
    from profdata._sample.kernels.write_text import TextWriter

    layout = layouts.layout_for(style.release)
    out = Buffer()
    if hashed:
        out.write(HASHED_MARK + b"\n")
        out.write(SUFFIX_MARK + b"\n" if model.unique_suffixes else b"")
    writer = TextWriter(
        model.table,
        out,
        contexts=model.contexts,
        checksums=model.probes,
        nested_metadata=layout.nested_metadata,
        zero_attributes=model.contexts and layout.context_flag and not layout.context_section,
        mark_flat=style.split,
        plain_targets=layout.plain_targets,
        hashed=hashed,
    )
    writer.write(function_order(model, layout))
    return out


def _write_binary(model: SampleModel, style: Style) -> Buffer:
    layout = layouts.layout_for(style.release)
    out = Buffer()
    write_prefix(out, "binary", layout.version)
    if layouts.VERSIONS[layout.version].summary:
        write_summary(out, summarise(model, style.release))
    writer = BinaryWriter(model.table, used_names(model.table), style.workers)
    writer.write_names(out)
    writer.write_functions(out, function_order(model, layout))
    return out


def _write_compact(model: SampleModel, style: Style) -> Buffer:
    layout = layouts.layout_for(style.release)
    out = Buffer()
    write_prefix(out, "compbinary", layout.version)
    write_summary(out, summarise(model, style.release))
    writer = BinaryWriter(model.table, used_names(model.table), style.workers)
    writer.write_hashes(out, False)
    pointer = len(out)
    out.write(bytes(8))
    functions = function_order(model, layout)
    writer.write_functions(out, functions)
    out.patch(pointer, len(out).to_bytes(8, "little"))
    writer.write_offsets(out, functions)
    return out


def _write_gcc(model: SampleModel, style: Style) -> Buffer:
    from profdata._sample.formats.gcc import write_gcc

    return write_gcc(model, layouts.GCC_FOR_GCC if style.release is None else layouts.GCC_FOR_LLVM)


_WRITERS = {
    "text": _write_text,
    "binary": _write_binary,
    "compbinary": _write_compact,
    "extbinary": write_extensible,
    "gcc": _write_gcc,
}
