"""The options of `info`."""

from profdata._cli.label_options import key_and_value
from profdata._cli.options.common import FamilyArguments, ListArguments, MemoryArguments
from profdata._cli.options.records import flag, repeated


class InfoArguments(FamilyArguments, ListArguments, MemoryArguments):
    """All the options of `info`."""

    json = flag("Print one JSON object a line")
    select = repeated("Describe only inputs with this label", "KEY=VALUE", key_and_value)
