"""`profdata label`."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import ProfileError, error
from profdata._cli.console import Console, write_report
from profdata._cli.label_options import given_labels, key_and_value
from profdata._cli.operands import read_operand
from profdata._cli.options.label import LabelArguments
from profdata._cli.syntax import UsageError
from profdata._io.names import STANDARD_STREAM
from profdata._labels.model import Labels
from profdata._labels.text import label_lines
from profdata._pipeline.labelling import edit_labels
from profdata._pipeline.reading import Operand


def run(arguments: LabelArguments, console: Console) -> None:
    """Print the labels, or with any change edit them."""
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
    if not (words or arguments.labels_from or arguments.remove or arguments.drop_labels):
        write_report(STANDARD_STREAM, _answer(path, arguments, console).encode())
    elif arguments.get or arguments.json:
        raise UsageError("--get and --json print labels, and cannot go with a change to them")
    else:
        changes = {**dict.fromkeys(arguments.remove, ()), **given}
        edit_labels(path, changes, console.warn, drop=arguments.drop_labels)


def _answer(path: str, arguments: LabelArguments, console: Console) -> str:
    operand = read_operand(path, None, console)
    labels = _labels_of(operand)
    key = arguments.get
    if key is not None and key not in labels:
        raise error("no-such-label", f"there is no label '{key}'", file=operand.name)
    if arguments.json:
        return optional.json.dumps(dict(labels) if key is None else labels[key]) + "\n"
    return label_lines(labels) if key is None else "".join(f"{value}\n" for value in labels[key])


def _labels_of(operand: Operand) -> Labels:
    """A damaged file is an error, but one that only needs its binary to be read is not."""
    try:
        return operand.models(wanted=())[0].labels
    except ProfileError as problem:
        if problem.diagnostic.code != "needs-binary":
            raise
        return operand.labels
