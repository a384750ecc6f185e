"""What a report shows, and how."""

from __future__ import annotations

from profdata._base.hints import NamedTuple


class Style(NamedTuple):
    """The defaults are those of `profdata coverage`. `cov show` has an option for most fields."""

    title: str = "Coverage"
    created: str = ""
    """When the report was made, if that is to be shown."""
    tab_size: int = 4
    watermarks: tuple[float, float] = (90, 75)
    """The least percentages that are coloured as high and as medium."""
    shows_counts: bool = True
    binary_counts: bool = False
    """Any count above 0 is shown as 1."""
    shows_region_counts: bool = False
    shows_branches: bool = True
    shows_all_branches: bool = False
    """Otherwise a condition that went both ways is folded away until the reader asks."""
    shows_shares: bool = False
    """A branch has a percentage in place of its count."""
    shows_decisions: bool = True
    shows_instantiations: bool = True
    shows_expansions: bool = False
    has_folder_indexes: bool = False
    """Each folder gets an `index.html` of its own, besides the one at the top."""

    @property
    def body_classes(self) -> str:
        """The settings that the style sheet carries out."""
        classes = {
            "no-counts": not self.shows_counts,
            "region-counts": self.shows_region_counts,
            "all-branches": self.shows_all_branches,
        }
        return " ".join(name for name, is_set in classes.items() if is_set)
