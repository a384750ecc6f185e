"""`profdata label`."""

from __future__ import annotations

from profdata._cli.console import Console, write_report
from profdata._cli.label_options import given_labels, key_and_value
from profdata._cli.operands import read_operand
from profdata._cli.options.label import LabelArguments
from profdata._cli.syntax import UsageError
from profdata._io.storage import STANDARD_STREAM
from profdata._labels.text import label_lines
from profdata._pipeline.labelling import edit_labels


def run(arguments: LabelArguments, console: Console) -> None:
    if not arguments.files:
        raise UsageError("label needs a profile. See profdata label -help")
    path, *words = arguments.files
    try:
        given = given_labels(arguments.labels_from, [key_and_value(word) for word in words])
    except ValueError as cause:
        raise UsageError(f"label takes one file and then labels: {cause}") from None
    for key in arguments.remove:
        if key in given:
            raise UsageError(f"the label '{key}' is both set and removed")
    if words or arguments.labels_from or arguments.remove or arguments.drop_labels:
        changes = {**dict.fromkeys(arguments.remove, ()), **given}
        edit_labels(path, changes, console.warn, drop=arguments.drop_labels)
    else:
        labels = read_operand(path, None, console).models(wanted=())[0].labels
        write_report(STANDARD_STREAM, label_lines(labels).encode())
