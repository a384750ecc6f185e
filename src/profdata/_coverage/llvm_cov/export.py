"""What the two formats of `export` have in common."""

from profdata._base.hints import NamedTuple


class ExportOptions(NamedTuple):
    """What to leave out of an export."""

    summary_only: bool = False
    skip_functions: bool = False
    skip_expansions: bool = False
    skip_branches: bool = False
    unify_instantiations: bool = True
