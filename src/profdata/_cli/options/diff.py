"""The options of `diff`."""

from profdata._cli.options.common import DemangleArguments, FamilyArguments, NamesArguments
from profdata._cli.options.records import flag, optional, value
from profdata._cli.options.values import natural32, percentage


class DiffArguments(FamilyArguments, DemangleArguments, NamesArguments):
    """All the options of `diff`."""

    top = optional("List the N functions that matter most, and N call sites", "N", natural32)
    json = flag("Print every function and changed call site as JSON")
    fail_under = value("Exit with status 2 if less alike than this", "PERCENT", percentage, 0.0)
    max_stale = optional(
        "Exit with status 2 if the compiler will discard more of the base", "PERCENT", percentage
    )
    cs = flag("Compare the context-sensitive records instead of the others", family="instr")
