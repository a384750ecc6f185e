"""Draws stacks as a flame graph: one SVG file that needs no other, and shows without scripts."""

from __future__ import annotations

from html import escape

from profdata._base.hints import Iterator, NamedTuple, Sequence
from profdata._base.text import counted, printable, to_text
from profdata._compare.flame_graph_page import HEADER_HEIGHT, PAGE, ROW_HEIGHT, SCRIPT, STYLE
from profdata._compare.kernels.frames import Frames
from profdata._compare.kernels.function_table import FunctionTable
from profdata._core.spelling import Respell
from profdata._native.column import counting
from profdata._native.md5 import name_hash
from profdata._native.sorting import sorted_by_key

MOST_FRAMES = 10_000
"""Only the widest are drawn. A browser takes seconds to open many more."""

# As shares of the picture's width. The script applies the same two limits in pixels.
_VISIBLE = 0.0003
_LABELLED = 0.02
_LONGEST_LABEL = 300
_NOT_IN_XML = {code: f"\\u{code:04x}" for code in (0xFFFE, 0xFFFF)}
_GROWN, _SHRUNK, _SAME = (238, 88, 72), (72, 144, 232), (226, 226, 226)


class Picture(NamedTuple):
    """What the words of a flame graph say."""

    files: Sequence[str]
    """The profile; or the base, and then the profile that is compared with it."""
    unit: str
    """What is counted, in the singular."""


class _Box(NamedTuple):
    frame: int
    depth: int
    left: float
    width: float


def flame_graph(tables: Sequence[FunctionTable], picture: Picture, respell: Respell) -> bytes:
    """There is a table for each file. With two, a frame is as wide as the mean of its shares."""
    frames = Frames()
    sums = [frames.add(table) for table in tables]
    totals = [each[0] for each in sums]
    boxes = list(_boxes(frames))
    elements = []
    for box in boxes:
        name = frames.names[frames.name[box.frame]] if box.frame else b"all"
        shown = to_text(respell(name) if respell and box.frame else name)
        counts = [each[box.frame] for each in sums]
        shares = [count / (total or 1) for count, total in zip(counts, totals, strict=True)]
        colour = _warm_colour(name) if len(tables) == 1 else _change_colour(*shares)
        figures = _figures(counts, shares, picture.unit)
        elements.append(_element(box, shown, figures, colour if box.frame else _SAME))
    rows = max(box.depth for box in boxes if box.width >= _VISIBLE) + 1
    left_out = len(frames.width) - frames.width.tolist().count(0) - len(boxes)
    return PAGE.format(
        height=HEADER_HEIGHT + ROW_HEIGHT * (rows + 1),
        title=_text(_title(picture.files)),
        legend=_legend(len(tables), left_out),
        frames="\n".join(elements),
        style=STYLE,
        script=SCRIPT,
    ).encode()


def _title(files: Sequence[str]) -> str:
    """Without the folders that the files have in common, for which there is no room."""
    first = files[0].rstrip("/\\")
    ends = (place + 1 for place, sign in enumerate(first) if sign in "/\\")
    start = max((end for end in ends if files[-1].startswith(first[:end])), default=0)
    return " \u2192 ".join(file[start:] for file in files)


def _boxes(frames: Frames) -> Iterator[_Box]:
    """Each frame is followed by all that it calls, the widest first."""
    widths = frames.width
    # The sort keeps a caller before a callee of the same width.
    widest = sorted_by_key(counting(len(widths)), widths, descending=True).view()[1:MOST_FRAMES]
    callees: dict[int, list[int]] = {}
    for frame in filter(widths.__getitem__, widest):
        callees.setdefault(frames.caller[frame], []).append(frame)
    pending = [_Box(0, 0, 0.0, 1.0)]
    while pending:
        yield (box := pending.pop())
        left, row = box.left, []
        for frame in callees.get(box.frame, ()):
            row.append(_Box(frame, box.depth + 1, left, widths[frame] / widths[0]))
            left += row[-1].width
        pending += reversed(row)


def _element(box: _Box, name: str, figures: str, colour: Sequence[int]) -> str:
    """An `svg` inside an `svg` cuts its label off at its own edge."""
    label = _text(name[:_LONGEST_LABEL]) if box.width >= _LABELLED else ""
    hidden = "" if box.width >= _VISIBLE else ' display="none"'
    return (
        f'<svg class="frame" x="{100 * box.left:.10g}%" width="{100 * box.width:.8g}%" '
        f'y="{box.depth * ROW_HEIGHT}" height="{ROW_HEIGHT}"{hidden}>'
        f"<title>{_text(name)}\n{figures}</title>"
        f'<rect width="100%" height="{ROW_HEIGHT - 1}" fill="#{bytes(colour).hex()}"/>'
        f'<text x="4" y="13">{label}</text></svg>'
    )


def _text(text: str) -> str:
    """On one line, and without what XML cannot hold."""
    return escape(printable(text).translate(_NOT_IN_XML), quote=False)


def _figures(counts: Sequence[int], shares: Sequence[float], unit: str) -> str:
    pairs = zip(counts, shares, strict=True)
    figures = " \u2192 ".join(f"{counted(count, unit)} ({share:.2%})" for count, share in pairs)
    if len(shares) == 2:
        figures += f", {100 * (shares[1] - shares[0]):+.2f} points"
    return figures


def _legend(profiles: int, left_out: int) -> str:
    legend = "Click a frame to zoom."
    if profiles == 2:
        legend += " Red grew and blue shrank, as a share of all. Width is the mean of both shares."
    if left_out > 0:
        legend += f" Too narrow to draw or find: {counted(left_out, 'frame')}."
    return legend


def _warm_colour(name: bytes) -> tuple[int, ...]:
    """It means nothing, but a function has the same one in every picture."""
    hashed = name_hash(name)
    return 238 + hashed % 18, 140 + (hashed >> 8) % 80, 70 + (hashed >> 16) % 50


def _change_colour(before: float, after: float) -> tuple[int, ...]:
    """Full colour is for a frame that only one profile has."""
    strength = (abs(after - before) / max(before, after)) ** 0.7 if before != after else 0
    ends = zip(_SAME, _GROWN if after > before else _SHRUNK, strict=True)
    return tuple(round(same + (full - same) * strength) for same, full in ends)
