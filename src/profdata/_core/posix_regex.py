"""Searches names for a POSIX extended regular expression, with the engine that suits it.

Python's `re` is the faster one, but it backtracks: `(a|aa)*b` takes it exponential time. So it gets
only the names that are too short to keep it busy for long, and an automaton gets the others. No
automaton can match a back-reference, so a pattern that has one always goes to `re`.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from math import comb, prod

from profdata._core.regex_automaton import Automaton
from profdata._core.regex_syntax import Node, parse

_MOST_BACKTRACKING = 1_000_000
_LENGTHS = range(1 << 20)
# The automaton has a copy of a repeat's child for each count, so nested counts multiply.
_MOST_COPIES = 100_000


class Regex:
    """A compiled pattern. `re` searches the names that are shorter than `_short`."""

    def __init__(self, tree: Node) -> None:
        self._backtracking = re.compile(tree.source, re.DOTALL)
        self._automaton: Automaton | None = None
        self._short = 0
        if not _has_reference(tree):
            if _copies(tree) > _MOST_COPIES + len(tree.source):
                raise ValueError("nested repetition counts are too large")
            self._automaton = Automaton(tree)
            self._short = _first_slow_length(tree)

    def search(self, name: bytes) -> bool:
        """Whether any part of the name matches."""
        if len(name) < self._short or not self._automaton:
            return self._backtracking.search(name) is not None
        return self._automaton.search(name)


def compile_posix(pattern: bytes) -> Regex:
    """The compiled pattern. A bad one raises ValueError, in LLVM's words where it has some."""
    return Regex(parse(pattern))


def _has_reference(node: Node) -> bool:
    return node.kind == "reference" or any(map(_has_reference, node.children))


def _copies(node: Node) -> int:
    return (node.most or node.least or 1) * sum(map(_copies, node.children)) or 1


def _first_slow_length(tree: Node) -> int:
    """The length of name from which `re` might have to try too many ways to match."""
    ways, loops = _choices(tree)
    # The search chooses where to start, and where each loop ends, in ascending order.
    places = loops + 1
    return bisect_right(
        _LENGTHS, _MOST_BACKTRACKING, key=lambda length: ways * comb(length + places, places)
    )


def _choices(node: Node) -> tuple[int, int]:
    """Upper bounds of the number of paths through a node, and of the loops on one path."""
    if not node.children:
        return 1, 0
    ways, loops = zip(*map(_choices, node.children), strict=True)
    if node.kind == "sequence":
        return min(prod(ways), _MOST_BACKTRACKING + 1), sum(loops)
    if node.kind == "choice":
        return sum(ways), max(loops)
    if node.most == 1:
        return ways[0] + 1, loops[0]
    if (ways[0], loops[0]) != (1, 0):
        # Each round of the repeat chooses anew, so the paths multiply.
        return _MOST_BACKTRACKING + 1, 0
    return (1, 1) if node.most is None else (node.most - node.least + 1, 0)
