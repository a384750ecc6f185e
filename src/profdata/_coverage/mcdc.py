"""MC/DC: which ways through each decision ran, and which conditions they show to matter.

LLVM's rules are in MCDCRecordProcessor and TVIdxBuilder, in its CoverageMapping.cpp.
"""

from __future__ import annotations

from collections import Counter

from profdata._base.functions import lru_cache
from profdata._base.hints import Iterator, Sequence
from profdata._coverage.model import Condition, Decision, Extent, TestVector

_EXPANSION, _DECISION = 1, 5
_END = 0
_FIRST = 1
# Clang 18 has a bit for every combination of values, and so allows only this many conditions.
_MOST_CONDITIONS_IN_18 = 6

_Graph = tuple[tuple[int, int, int], ...]
"""For each condition, in the order of display: its id, and the next ids if false and if true."""
_Path = dict[int, bool]
"""The value of each condition that is evaluated, by its id."""
_Edge = tuple[int, int, bool]
"""The first index of the paths that use it, and the id and value that it leaves from."""


class BadDecision(Exception):
    """The conditions of a decision do not fit together."""


class _Open:
    """A decision whose conditions are being collected."""

    def __init__(self, region: Sequence[int]) -> None:
        _, self.file_id, self.start, self.end, self.bitmap_index, self.size = region
        self.expanded: set[int] = set()
        self.conditions: dict[int, Sequence[int]] = {}

    def contains(self, region: Sequence[int]) -> bool:
        _, file_id, start, end = region[:4]
        is_inside = file_id == self.file_id and self.start <= start and end <= self.end
        return is_inside or file_id in self.expanded


def decisions_of(regions: Sequence[Sequence[int]], bitmap: int) -> list[Decision]:
    """`regions` are as `Mappings.decision_regions` gives them. `bitmap` starts at bit 0."""
    # From clang 19, the index is where a decision's bits end. Only in 18 is it 0 for one of them.
    is_clang_18 = any(region[0] == _DECISION and region[4] == 0 for region in regions)
    return [_evaluated(decision, bitmap, is_clang_18) for decision in _grouped(regions)]


def _grouped(regions: Sequence[Sequence[int]]) -> Iterator[_Open]:
    """Each decision when it has all its conditions."""
    unfinished: list[_Open] = []
    for region in regions:
        if region[0] == _DECISION:
            unfinished.append(_Open(region))
            continue
        around = (decision for decision in unfinished if decision.contains(region))
        if region[0] == _EXPANSION:
            if decision := next(around, None):
                decision.expanded.add(region[5])
            continue
        own_id = region[6]
        for decision in around:
            if _FIRST <= own_id <= decision.size and own_id not in decision.conditions:
                decision.conditions[own_id] = region
                if len(decision.conditions) == decision.size:
                    unfinished.remove(decision)
                    yield decision
                break


def _evaluated(decision: _Open, bitmap: int, is_clang_18: bool) -> Decision:
    regions = sorted(decision.conditions.values(), key=lambda region: region[6] != _FIRST)
    graph = tuple((region[6], region[8], region[7]) for region in regions)
    _, width = _number_paths(graph)
    first_bit = decision.bitmap_index - width
    if is_clang_18:
        first_bit, width = 8 * decision.bitmap_index, 1 << min(len(graph), _MOST_CONDITIONS_IN_18)
    if first_bit < 0:
        raise BadDecision("an MC/DC decision has more test vectors than bits")
    bits = bitmap >> first_bit
    bits &= (1 << min(width, bits.bit_length())) - 1
    vectors, pairs = _vectors_and_pairs(graph, bits, is_clang_18)
    conditions = tuple(
        Condition(*divmod(region[2], 1 << 32), not (region[4] and region[5]), pair)
        for region, pair in zip(regions, pairs, strict=True)
    )
    extent = *divmod(decision.start, 1 << 32), *divmod(decision.end, 1 << 32)
    extents = tuple(
        Extent(*divmod(region[2], 1 << 32), *divmod(region[3], 1 << 32), region[1])
        for region in regions
    )
    return Decision(*extent, decision.file_id, conditions, vectors, extents)


@lru_cache(maxsize=1024)
def _number_paths(graph: _Graph) -> tuple[dict[int, list[_Edge]], int]:
    """The edges that lead to each id, and the number of paths.

    A path's index is the sum of the first indexes of its edges.
    """
    following = {own_id: (if_false, if_true) for own_id, if_false, if_true in graph}
    waiting = Counter(target for targets in following.values() for target in targets)
    if waiting[_FIRST] or not waiting.keys() <= {_END, *following}:
        raise BadDecision("an MC/DC condition leads to one that cannot follow it")
    widths = Counter({_FIRST: 1})
    edges: dict[int, list[_Edge]] = {own_id: [] for own_id in (_END, *following)}
    queue, endings = [_FIRST], []

    def connect(source: int, value: bool, target: int) -> None:
        edges[target].append((widths[target], source, value))
        widths[target] += widths[source]

    for source in queue:
        for value, target in zip((False, True), following[source], strict=True):
            if target == _END:
                endings.append((source, value))
                continue
            connect(source, value, target)
            waiting[target] -= 1
            if not waiting[target]:
                queue.append(target)
    if len(queue) < len(graph):
        raise BadDecision("the conditions of an MC/DC decision form a circle, or are out of reach")
    for source, value in sorted(endings, key=lambda ending: -widths[ending[0]]):
        connect(source, value, _END)
    return edges, widths[_END]


def _path_at(graph: _Graph, index: int) -> tuple[_Path, bool]:
    """The path with this index and its result, found backwards from the end."""
    edges, _ = _number_paths(graph)
    path: _Path = {}
    target = _END
    while target != _FIRST:
        first, target, value = next(edge for edge in reversed(edges[target]) if edge[0] <= index)
        path[target] = value
        index -= first
    return path, next(iter(path.values()))


def _index_from_18(graph: _Graph, values: int) -> int:
    """The index of a path that clang 18 gives as bits: bit i is the value of id i + 1."""
    edges, _ = _number_paths(graph)
    following = {own_id: targets for own_id, *targets in graph}
    index, source = 0, _FIRST
    while source != _END:
        value = bool(values >> source - 1 & 1)
        target = following[source][value]
        index += next(edge[0] for edge in edges[target] if edge[1:] == (source, value))
        source = target
    return index


@lru_cache(maxsize=4096)
def _vectors_and_pairs(
    graph: _Graph, bits: int, is_clang_18: bool
) -> tuple[tuple[TestVector, ...], list[tuple[int, int] | None]]:
    """The vectors that ran, false results first, and the first pair of each condition."""
    indexes = [index for index, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"]
    if is_clang_18:
        indexes = sorted({_index_from_18(graph, values) for values in indexes})
    paths = sorted((_path_at(graph, index) for index in indexes), key=lambda path: path[1])
    vectors = tuple(
        TestVector(tuple(path.get(own_id) for own_id, _, _ in graph), result)
        for path, result in paths
    )
    return vectors, independence_pairs(vectors, len(graph))


def independence_pairs(
    vectors: Sequence[TestVector], conditions: int
) -> list[tuple[int, int] | None]:
    """The first pair of each condition. The vectors with false results come first."""
    masks = [
        (
            sum(1 << place for place, value in enumerate(vector.values) if value),
            sum(1 << place for place, value in enumerate(vector.values) if value is not None),
        )
        for vector in vectors
    ]
    false_count = sum(not vector.result for vector in vectors)
    pairs: dict[int, tuple[int, int]] = {}
    for true, (true_values, true_evaluated) in enumerate(masks[false_count:], false_count):
        for false, (values, evaluated) in enumerate(masks[:false_count]):
            differing = (values ^ true_values) & evaluated & true_evaluated
            if differing.bit_count() == 1:
                pairs.setdefault(differing.bit_length() - 1, (false, true))
        if len(pairs) == conditions:
            break
    return [pairs.get(place) for place in range(conditions)]
