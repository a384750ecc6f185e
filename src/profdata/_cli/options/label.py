"""The options of `label`."""

from profdata._cli.label_options import label_key
from profdata._cli.options.common import LabelFileArguments
from profdata._cli.options.records import CommandArguments, flag, repeated


class LabelArguments(CommandArguments, LabelFileArguments):
    """All the options of `label`."""

    remove = repeated("Remove a label", "KEY", label_key)
    drop_labels = flag("Discard all the labels that the file has")
