"""`export --format=svg`, as XML and in a browser."""

from xml.etree import ElementTree

import pytest

from profdata._compare import flame_graph
from support.exports import Commands
from support.generated import context_samples, nested_samples
from support.instr import record

BASE = "main:100:0\n 1: 10\n 2: parse:60\n  1: 20\n  2: lex:40\n   1: 40\n 3: old:30\n  1: 30\n"
TEST = "main:200:0\n 1: 20\n 2: parse:160\n  1: 120\n  2: lex:40\n   1: 40\n 4: new:20\n  1: 20\n"
NAMES = [f"f{number}" for number in range(30)]


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


@pytest.fixture
def draw(do):
    def picture(*profiles, options=()):
        path = do.run("export", "--format=svg", *options, *map(do.file, profiles))
        return path.rename(path.with_suffix(".svg"))

    return picture


def frames_of(path):
    """For each stack, its figures, its width in percent and its colour."""
    frames, stack = {}, []
    for frame in ElementTree.parse(path).iterfind(".//*[@class='frame']"):
        title, rectangle, _ = frame
        name, figures = title.text.split("\n")
        stack[int(frame.get("y")) // int(frame.get("height")) :] = [name]
        colour = bytes.fromhex(rectangle.get("fill")[1:])
        frames[tuple(stack[1:])] = figures, float(frame.get("width")[:-1]), colour
    return frames


@pytest.mark.parametrize("make", [nested_samples, context_samples])
def test_each_frame_has_the_counts_of_the_stacks_below_it(do, draw, make):
    stacks, expected = do.folded(make(1, NAMES)), {}
    for stack, count in stacks.items():
        for size in range(len(stack) + 1):
            expected[stack[:size]] = expected.get(stack[:size], 0) + count
    frames = frames_of(draw(make(1, NAMES)))
    assert frames.keys() == expected.keys()
    for stack, (figures, width, _) in frames.items():
        assert figures.startswith(f"{expected[stack]:,} sample")
        assert width == pytest.approx(100 * expected[stack] / expected[()])


def test_what_grew_is_red_and_what_shrank_is_blue(draw):
    frames = {stack[-1]: rest for stack, rest in frames_of(draw(BASE, TEST)).items() if stack}
    redness = {name: colour[0] - colour[2] for name, (_, _, colour) in frames.items()}
    assert (
        redness["old"] < redness["lex"] < redness["main"] == 0 < redness["parse"] < redness["new"]
    )
    assert frames["lex"][:2] == ("40 samples (40.00%) → 40 samples (20.00%), -20.00 points", 30)
    assert frames["old"][1] == 15


def test_the_same_function_is_one_frame_in_any_spelling(do, draw):
    assert (
        frames_of(draw(do.merged(BASE, "--use-md5"), BASE)).keys() == frames_of(draw(BASE)).keys()
    )
    old, new = (f":ir\n{record(f'a.c{sign}f', 1, [5])}" for sign in ":;")
    assert list(frames_of(draw(old, new))) == [(), ("a.c;f",)]


def test_only_the_widest_frames_are_drawn(draw, monkeypatch):
    monkeypatch.setattr(flame_graph, "MOST_FRAMES", 3)
    path = draw(BASE)
    assert list(frames_of(path)) == [(), ("main",), ("main", "parse")]
    assert "<title>1.proftext</title>" in path.read_text()
    assert "Too narrow to draw or find: 2 frames." in path.read_text()


def test_no_counts_and_counts_past_64_bits(draw):
    assert list(frames_of(draw(record("f", 1, [0])))) == [()]
    frames = frames_of(draw(record("f", 1, [2**63] * 3) + record("g", 1, [2**63])))
    assert frames["f",][:2] == (f"{3 * 2**63:,} counts (75.00%)", 75)


def shown(page):
    """The width of each frame that can be seen, in percent of the first's."""
    boxes = page.eval_on_selector_all(
        ".frame",
        "all => all.map(f => [f.firstChild.textContent.split('\\n')[0],"
        " f.querySelector('rect').getBoundingClientRect().width])",
    )
    return {name: round(100 * width / boxes[0][1]) for name, width in boxes if width}


def point_at(page, name):
    index = page.eval_on_selector_all(
        ".frame", "(all, name) => all.findIndex(f => f.textContent.startsWith(name + '\\n'))", name
    )
    return page.locator(".frame rect").nth(index)


def test_zoom_and_search_in_a_browser(draw, visit):
    page = visit(draw(BASE))
    whole = {"all": 100, "main": 100, "parse": 60, "lex": 40, "old": 30}
    assert shown(page) == whole
    point_at(page, "parse").click()
    assert shown(page) == {"all": 100, "main": 100, "parse": 100, "lex": 67}
    assert page.locator("#details").text_content() == "parse60 samples (60.00%)"
    page.locator("#reset").click()
    assert shown(page) == whole
    page.keyboard.press("/")
    page.keyboard.type("PARSE|lex|old")
    assert page.locator(".match").count() == 3
    assert page.locator("#matched").text_content() == "90.00% matched"
    page.keyboard.press("Escape")
    assert page.locator(".match").count() == 0


def test_a_narrow_frame_shows_once_it_is_zoomed_near(draw, visit):
    page = visit(draw("big:1:0\n 1: 9900000\nsmall:1:0\n 1: 99000\n 2: tiny:1\n  1: 1000\n"))
    assert "tiny" not in shown(page)
    point_at(page, "small").click()
    assert shown(page) == {"all": 100, "small": 100, "tiny": 1}


def test_names_stay_text_in_a_browser(draw, visit):
    names = ["</title><script>alert(1)</script>", "]]>&amp;{x}", "f(int*", "é\udcff\x01\uffff"]
    page = visit(draw("".join(record(name, 1, [5]) for name in names)))
    assert shown(page).keys() == {"all", *names[:3], "é\\xff\\x01\\uffff"}
    page.locator("#search").fill("f(int*")
    assert page.locator("#matched").text_content() == "25.00% matched"
