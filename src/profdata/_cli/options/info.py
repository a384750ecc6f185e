"""The options of `info`."""

from profdata._cli.options.common import FamilyArguments, InputArguments, MemoryArguments
from profdata._cli.options.records import flag


class InfoArguments(FamilyArguments, InputArguments, MemoryArguments):
    """All the options of `info`."""

    json = flag("Print one JSON object a line")
