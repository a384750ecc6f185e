"""Edits the labels of a file, and leaves every other byte as it is."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._io.inputs import Input
from profdata._io.names import without_file_scheme
from profdata._io.output import write_file
from profdata._io.packing import packing_of
from profdata._io.streams import read_as_stored
from profdata._labels.block import with_labels
from profdata._labels.model import NEWER, Labels, replaced
from profdata._pipeline.decode import recognise, without_byte_order_mark
from profdata._pipeline.reading import Operand, ReadOptions


def edit_labels(path: str, changes: Labels, warn: Warn, *, drop: bool = False) -> None:
    """A key without values is removed. `drop` first discards the block, whatever it holds."""
    content = read_as_stored(without_file_scheme(path))
    if packing := packing_of(content):
        message = f"the labels of a profile inside a {packing} file cannot be edited"
        raise error("no-place-for-labels", message, file=path, hint="unpack it first")
    body = without_byte_order_mark(memoryview(content))
    warnings: list[Diagnostic] = []
    operand = Operand(Input(path, loaded=content), ReadOptions(), warnings.append)
    labels = operand.models()[0].labels
    _, encoding, format = recognise(body)
    for warning in warnings:
        if warning.code == NEWER and not drop:
            message = "the label block is of a later version, and editing it would lose a part"
            raise error(NEWER, message, file=path, hint="--drop-labels discards the whole block")
        warn(warning)
    for key, values in changes.items():
        if not values and key not in labels:
            warn(Diagnostic("no-such-label", f"there is no label '{key}' to remove", file=path))
    place = format.label_place(body, encoding)
    if place is None:
        what = "a raw profile" if encoding == "raw" else f"this layout of the {encoding} encoding"
        raise error(
            "no-place-for-labels",
            f"{what} cannot hold labels: LLVM would no longer read it",
            file=path,
            hint="'profdata merge --label KEY=VALUE -o OUTPUT FILE' writes a labelled profile",
        )
    parts = with_labels(place, replaced({} if drop else labels, changes))
    write_file(path, content[: len(content) - len(body)], *parts)
