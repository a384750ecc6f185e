"""A diff as one screenful."""

from __future__ import annotations

from itertools import chain

from profdata._base.hints import Iterator, NamedTuple
from profdata._base.text import counted, printable, to_text
from profdata._compare.diff import CAUSES, STALE_REASONS, Diff, Side
from profdata._compare.function_table import MARKS
from profdata._compare.kernels.changes import WHOLE
from profdata._compare.kernels.function_table import FunctionTable
from profdata._core.spelling import Respell
from profdata._native.column import Column
from profdata._native.rows import NO_ROW

# Without --top: the first functions, then the first of each kind, so that no kind hides another.
_FIRST = 10
_NO_CAUSES = ("same-count", "unchanged")
_LISTED_CAUSES = tuple(cause for cause in CAUSES if cause not in _NO_CAUSES)
_FIRST_OF_KIND = dict.fromkeys(_LISTED_CAUSES, 1) | {"hash-changed": 5}
_FIRST_SITES = 3

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"
_COLOURS = {"added": _GREEN, "removed": _YELLOW, "hash-changed": f"{_BOLD};35"}
_COLOURS |= {"newly-run": _GREEN, "no-longer-run": _YELLOW, "hotter": _RED, "colder": _CYAN}
_COLOURS |= {"inlinee-changed": _COLOURS["hash-changed"]}
_EIGHTHS = " ▏▎▍▌▋▊▉"
_SIMILARITY_BAR = 30
_COST_BAR = 6
_SHORTEST_NAME = 24


class Screen(NamedTuple):
    """A terminal has a width. It gets bars, and names cut to fit."""

    width: int | None = None
    colour: bool = False

    def paint(self, text: str, colour: str | None) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self.colour and colour else text

    def fit(self, text: str, taken: int) -> str:
        """A C++ name tells most at its start, and a context at its end."""
        room = len(text) if self.width is None else max(self.width - taken, _SHORTEST_NAME)
        if len(text) <= room:
            return text
        end = room * 2 // 3 if " @ " in text else room // 4
        return f"{text[: room - end - 1]}…{text[-end:]}"


def diff_text(
    diff: Diff, top: int | None, respell: Respell, screen: Screen, *, with_stale: bool = False
) -> bytes:
    """The stale share is there if it is above 0, if it is all there is, or `with_stale`."""
    with_stale = with_stale or diff.stale.share > 0 or diff.similarity is None
    sections = (
        chain(
            _similarity(diff, screen),
            _stale(diff, screen) if with_stale else (),
            _sides(diff, screen),
        ),
        _labels(diff, screen),
        _tally(diff, screen),
        _functions(diff, top, respell, screen),
        _call_sites(diff, _FIRST_SITES if top is None else top, respell, screen),
    )
    paragraphs = ("".join(f"{line}\n" for line in section) for section in sections)
    return "\n".join(filter(None, paragraphs)).encode()


def _bar(fraction: float, width: int) -> str:
    whole, part = divmod(round(fraction * width * 8), 8)
    return ("█" * whole + _EIGHTHS[part].strip()).ljust(width)


def _similarity(diff: Diff, screen: Screen) -> Iterator[str]:
    if diff.similarity is None:
        return
    title = screen.paint(f"Similarity: {diff.similarity:.3%}", _BOLD)
    if screen.width:
        done = round(diff.similarity * _SIMILARITY_BAR)
        title += f"  {'█' * done}{screen.paint('░' * (_SIMILARITY_BAR - done), _DIM)}"
    yield title


def _stale(diff: Diff, screen: Screen) -> Iterator[str]:
    share, mismatched, gone = diff.stale
    figure = f"{share:.3%}" if share == 0 or share >= 0.000005 else "<0.001%"
    gone_text = f"{gone.functions:,} gone" if gone else "those that are gone cannot be told"
    functions = counted(mismatched.functions, "function")
    yield f"{screen.paint(f'Stale: {figure}', _BOLD)}  ({functions} mismatched, {gone_text})"


def _sides(diff: Diff, screen: Screen) -> Iterator[str]:
    sizes = [_size(diff, side) for side in (diff.base, diff.test)]
    width = max(map(len, sizes))
    for role, side, size in zip(("base", "test"), (diff.base, diff.test), sizes, strict=True):
        start = f"  {role}  {size:{width}}  "
        yield start + screen.fit(printable(side.file), len(start))


def _size(diff: Diff, side: Side) -> str:
    if side is diff.test and diff.similarity is None:
        return counted(len(side.table), "function")
    total = counted(sum(side.table.count), "count" if diff.family == "instr" else "sample")
    return f"{counted(len(side.table), 'function')}, {total}"


def _labels(diff: Diff, screen: Screen) -> Iterator[str]:
    labels = {printable(key): sides for key, sides in diff.differing_labels.items()}
    if labels:
        yield screen.paint("Labels that differ", _BOLD)
    width = max(map(len, labels), default=0)
    for key, sides in labels.items():
        # Each side gets half of what the key and the arrow leave.
        taken = ((screen.width or 0) + width + 9) // 2
        base, test = (screen.fit(printable(", ".join(each or ["(none)"])), taken) for each in sides)
        yield f"  {key:{width}}  {base} -> {test}"


def _words(kind: str) -> str:
    return kind.replace("-", " ")


def _tally(diff: Diff, screen: Screen) -> Iterator[str]:
    tally = diff.cause_tally
    counts = {kind: tally[kind] for kind in (*_LISTED_CAUSES, *_NO_CAUSES) if tally[kind]}
    if counts.keys() <= {"unchanged"}:
        yield f"No function changed{'' if diff.similarity is None else ' its share'}."
        return
    line, length = screen.paint("Functions:", _BOLD), len("Functions:")
    for place, (kind, count) in enumerate(counts.items(), 1):
        item = f"{count:,} {_words(kind)}"
        if screen.width and length + len(item) + 2 > screen.width:
            yield line
            line, length = " ", 1
        line += f" {screen.paint(item, _COLOURS.get(kind))}{',' if place < len(counts) else ''}"
        length += len(item) + 2
    yield line
    if "hash-changed" in counts:
        yield screen.paint("  Where the hash changed, the compiler will ignore the base.", _DIM)


def _cause_count(diff: Diff) -> int:
    return sum(map(diff.cause_tally.__getitem__, _LISTED_CAUSES))


def _shown_rows(diff: Diff, top: int | None) -> list[int]:
    ranking = diff.by_cost()
    places = set(range(min(_cause_count(diff), _FIRST if top is None else top)))
    if top is None:
        for kind, most in _FIRST_OF_KIND.items():
            places.update(diff.changes.leading(ranking, CAUSES.index(kind), most))
    return [ranking[place] for place in sorted(places)]


def _share(table: FunctionTable, row: int) -> float | None:
    """None for a function that has a mark in place of counts."""
    if row == NO_ROW:
        return 0.0
    return None if table.mark[row] else float(table.count[row] / (table.total or 1))


def _share_text(table: FunctionTable, row: int) -> str:
    share = _share(table, row)
    if share is None:
        return str(MARKS[table.mark[row]])
    if not share:
        return "-" if row == NO_ROW else "0"
    return f"{share:.2%}" if share >= 0.00005 else "<0.01%"


def _change(diff: Diff, row: int) -> float:
    base = _share(diff.base.table, diff.changes.base_row[row])
    test = _share(diff.test.table, diff.changes.test_row[row])
    return 0.0 if base is None or test is None else test - base


def _title(diff: Diff, node: int, respell: Respell) -> str:
    return printable(to_text(diff.tree.titles(Column([node]), respell)[0]))


def _cause_words(diff: Diff, row: int) -> str:
    reason = STALE_REASONS[diff.changes.stale[row]]
    if reason in ("counters", "value-sites"):
        return f"{_words(reason)} changed"
    return _words(CAUSES[diff.changes.cause[row]])


def _functions(diff: Diff, top: int | None, respell: Respell, screen: Screen) -> Iterator[str]:
    changes = diff.changes
    rows = _shown_rows(diff, top)
    if not rows:
        return
    ran = diff.similarity is not None
    width = max(len(_cause_words(diff, row)) for row in rows)
    gap = " " * (_COST_BAR + 1) if screen.width and ran else ""
    figures = f" {'test':>7} {'change':>7} {'loss':>6}" if ran else ""
    heading = f"{'base':>7}{figures} {gap} {'':{width}}  "
    yield screen.paint(f"{heading}function", _DIM)
    for row in rows:
        start = f"{_share_text(diff.base.table, changes.base_row[row]):>7} "
        middle = f" {_cause_words(diff, row):{width}}"
        if ran:
            start += f"{_share_text(diff.test.table, changes.test_row[row]):>7} "
            change, cost = _change(diff, row), changes.cost[row] - 1
            bar = f"{_bar(cost / changes.cost[rows[0]], _COST_BAR)} " if gap else ""
            moved = f"{change * 100:+7.2f}" if change else ""
            middle = f"{moved:7} {cost / WHOLE * 100:6.2f} {bar}{middle}"
        middle = screen.paint(middle, _COLOURS.get(CAUSES[changes.cause[row]]))
        name = screen.fit(_title(diff, changes.node[row], respell), len(heading))
        yield f"{start}{middle}  {name}"
    if hidden := _cause_count(diff) - len(rows):
        yield screen.paint(f"  and {hidden:,} more: see --top or --json", _DIM)


def _call_sites(diff: Diff, top: int, respell: Respell, screen: Screen) -> Iterator[str]:
    sites = diff.sites_by_calls()
    if len(sites):
        title = screen.paint("Call sites whose top target changed:", _BOLD)
        yield f"{title} {len(sites):,}"
    base, test = diff.base.table, diff.test.table
    for site in sites.view()[:top]:
        base_row, test_row = diff.changes.base_site[site], diff.changes.test_site[site]
        line, discriminator = divmod(test.site_location[test_row], 2**32)
        place = f"{line}.{discriminator}" if discriminator else str(line)
        place = f", site {place} ({counted(test.site_calls[test_row], 'call')})"
        title = _title(diff, test.site_node[test_row], respell)
        yield f"  {screen.fit(title, len(place) + 2)}{screen.paint(place, _DIM)}"
        yield _target("was", base, base_row, respell, screen)
        yield _target("now", test, test_row, respell, screen)


def _target(when: str, table: FunctionTable, row: int, respell: Respell, screen: Screen) -> str:
    name = table.tree.names[table.site_target[row]]
    start = f"    {when} {table.site_count[row] / table.site_calls[row]:4.0%}  "
    return start + screen.fit(printable(to_text(respell(name) if respell else name)), len(start))
