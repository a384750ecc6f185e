"""The options of `label`."""

from profdata._cli.label_options import label_key
from profdata._cli.options.common import LabelFileArguments
from profdata._cli.options.records import CommandArguments, flag, optional, repeated


class LabelArguments(CommandArguments, LabelFileArguments):
    """All the options of `label`."""

    get = optional(
        "Print only the values of KEY, one a line; fail if it has none", "KEY", label_key
    )
    json = flag("Print JSON: an object of lists, or with --get one list")
    remove = repeated("Remove a label", "KEY", label_key)
    drop_labels = flag("Discard all the labels that the file has")
