"""The HTML report: its files, and its pages in a real browser."""

import json
import os
import re
import shutil
from html import unescape
from pathlib import Path

import pytest

from profdata._coverage.html.templates import fill
from support import posix_only
from support.reports import lcov_record


def names(page):
    return page.locator("#files tbody th:visible").all_inner_texts()


def focused(page):
    return page.evaluate("document.activeElement.id")


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def pages_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.html"))


def test_the_index_folds_sorts_and_filters_by_keyboard(parcels, visit):
    parcels.coverage("--html=out", "--fail-under=99", status=2)
    page = visit("out/index.html")
    assert names(page) == [
        "rates/",
        "bounds.h",
        "price.cpp",
        "zones.cpp",
        "tracking/",
        "main.rs",
        "number.rs",
    ]
    assert "50 of 58" in page.inner_text(".cards")
    assert "below --fail-under=99" in page.inner_text(".failures")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert names(page) == ["rates/", "tracking/", "main.rs", "number.rs"]
    page.check("#flat")
    page.locator("th.lines button").press("Enter")
    assert names(page) == ["price.cpp", "zones.cpp", "number.rs", "bounds.h", "main.rs"]
    page.check("#incomplete")
    assert "bounds.h" not in names(page)
    page.set_viewport_size({"width": 360, "height": 700})
    assert fits_the_window(page)
    page.keyboard.type("/TRACK num")
    assert names(page) == ["number.rs"]
    page.keyboard.press("Enter")
    page.wait_for_url("**/coverage/tracking/number.rs.html")
    assert page.locator("#L11 mark").all_inner_texts() == ['"not a number"']
    assert page.locator("#L2 .k").all_inner_texts() == ["pub", "fn", "str", "u32", "static", "str"]
    page.keyboard.press("u")
    page.wait_for_url("**/out/index.html")


def test_a_source_page(parcels, visit):
    parcels.coverage("--html=out", "--by-test")
    page = visit("out/coverage/rates/price.cpp.html")
    assert (
        page.locator(".chunk > .l > code").all_text_contents()
        == Path("rates/price.cpp").read_text().splitlines()
    )
    assert page.get_attribute("#L13 b", "title") == "2392"
    stops = []
    for key in "nnnnnnp":
        page.keyboard.press(key)
        stops.append(focused(page))
    assert stops == ["L12", "L15", "L16", "L21", "L27", "L12", "L27"]
    assert page.url.endswith("#L27")

    sign = "(line) => getComputedStyle(document.querySelector(`#L${line} b`), '::before').content"
    assert [page.evaluate(sign, line)[1] for line in (13, 15, 16)] == ['"', "◐", "✕"]
    assert page.locator("#L21 li:visible").all_inner_texts() == [
        "parcel.insured never true false 598\u00d7"
    ]
    page.keyboard.press("b")
    assert page.locator("#L21 li:visible").count() == 3
    assert re.search(r"parcel.insured\s+-\s+F\s+-\s+no pair", page.inner_text(".mcdc"))

    page.click("#L17 > a")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    assert page.locator("#L18 .tests li").all_inner_texts() == ["express", "national"]

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.keyboard.press("t")
    assert page.evaluate(background) == light
    page.set_viewport_size({"width": 360, "height": 700})
    assert fits_the_window(page)

    page = visit("out/coverage/rates/bounds.h.html")
    assert page.locator(".inset :is(summary, .l):visible").all_inner_texts() == [
        "2 instantiations, 2 ran"
    ]
    page.click(".inset > summary")
    page.click("text=int clamp<int>(int, int, int)")
    assert page.locator(".inset .miss:visible code").all_inner_texts() == ["    return high;"]


def test_the_list_of_functions_shortens_long_names(project, visit):
    names = {
        "int library::detail::Box<std::pair<int, int>>::get<2>(char const*) const &": "Box::get",
        "library::(anonymous namespace)::Box::operator<<(int)": "Box::operator<<",
        "library::detail::Box<int>::operator bool() const": "Box::operator bool",
        "<library::Box<T> as core::fmt::Debug>::fmt": "Box::fmt",
        "library::short(int)": "library::short(int)",
    }
    project.write("a.cpp", "code\n" * len(names))
    entries = [f"FN:{line},{name}" for line, name in enumerate(names, 1)]
    project.write("a.info", lcov_record("a.cpp", {1: 1}, *entries))
    project.coverage("a.info", "--html=out")
    page = visit("out/coverage/a.cpp.html")
    assert page.locator(".outline span").all_text_contents() == [*names.values()]
    assert page.get_attribute(".outline a", "title") == next(iter(names))


def test_text_stays_text(project, visit):
    markup = "<img src=x onerror=alert(1)>&amp;'\"</script>"
    name = f"{markup.replace('/', '')} #?%41.c"
    project.write(name, f"\ufeff/* {markup} */\r\n".encode() + b"caf\xe9\x00\x1b\n")
    project.write("a.info", lcov_record(name, {1: 1, 2: 0}, f"FN:1,{markup}", test=markup))
    project.coverage("a.info", "--html=out", "--by-test", f"--title={markup}")
    page = visit("out/index.html")
    assert (page.title(), names(page)) == (markup, [name])
    page.click("#files a")
    page.wait_for_url("**/coverage/**")
    page.click(".who")
    assert page.locator(".l > code").all_text_contents() == [f"/* {markup} */", "caf\ufffd␀␛"]
    assert page.inner_text(".tests") == page.inner_text(".outline span") == markup
    assert page.locator("img").count() == 0


def test_a_long_file_and_a_long_list_lay_out_only_what_is_on_screen(project, visit):
    project.write("long.c", "int x = 1;\n" * 20_000)
    records = [lcov_record("long.c", {at: int(at != 19_000) for at in range(1, 20_001)})]
    records += [lcov_record(f"src/d{at // 200}/f{at}.c", {1: 1}) for at in range(700)]
    project.write("a.info", "".join(records))
    project.coverage("a.info", "--html=out")
    page = visit("out/index.html")
    assert names(page) == ["src/", "long.c"]
    page.check("#flat")
    assert page.locator("#files tbody tr").count() == 300
    page.fill("#filter", "f699")
    assert names(page) == ["f699.c"]

    page = visit("out/coverage/long.c.html")
    is_laid_out = (
        "(id) => document.getElementById(id).checkVisibility({contentVisibilityAuto: true})"
    )
    assert not page.evaluate(is_laid_out, "L10000")
    page.keyboard.press("n")
    assert focused(page) == "L19000"
    assert 0 < page.locator("#L19000").bounding_box()["y"] < 800


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("a.cpp", 'R"x(a")\n)x" 1\'0 if', ['s R"x(a")', 's )x"', "n 1'0", "k if"]),
        (
            "a.c",
            '# if \'"\' /* " */ f("\\"//") // class',
            ["d # if", "s '\"'", 'c /* " */', "f f", 's "\\"//"', "c // class"],
        ),
        (
            "a.rs",
            "&'a r#\"\"\"# /* /* */ */ 'é' m!",
            ['s r#"""#', "c /* /* */ */", "s 'é'", "d m!"],
        ),
        ("a.py", "if 'a' // 1", []),
    ],
)
def test_syntax_colours(project, name, text, tokens):
    project.write(name, text)
    project.write("a.info", lcov_record(name, {1: 1}))
    project.coverage("a.info", "--html=out")
    page = Path(f"out/coverage/{name}.html").read_text()
    found = re.findall(r'<span class="(\w)">(.*?)</span>', page)
    assert [f"{colour} {unescape(token)}" for colour, token in found] == tokens


def test_no_page_leaves_the_folder_or_takes_anothers_place(project):
    paths = ["../up.c", "/abs/a.c", "abs/a.c", "abs/A.c", "b", "b.html/c", "C:\\d.c", "e" * 300]
    project.write("a.info", "".join(lcov_record(path, {1: 1}) for path in paths))
    project.coverage("a.info", "--sources=*", "--sources=/*", "--sources=C:/*", "--html=out")
    pages = [
        page for page in pages_in(project.folder.parent) if (project.folder.parent / page).is_file()
    ]
    assert len(pages) == len({page.lower() for page in pages}) == len(paths) + 1
    assert all(page.startswith("project/out/") for page in pages)


@posix_only("symbolic links")
def test_no_page_follows_a_link_out_of_the_folder(project):
    project.write("a.info", lcov_record("abs/a.c", {1: 1}))
    os.mkdir("elsewhere")
    os.makedirs("out/coverage")
    Path("out/coverage/abs").symlink_to(project.folder / "elsewhere")
    assert "would lie outside" in project.coverage("a.info", "--html=out", status=1).err
    assert os.listdir("elsewhere") == []


def test_writing_again_removes_our_stale_pages_and_nothing_else(parcels):
    parcels.coverage("--html=out")
    shutil.copy("out/index.html", "kept.html")
    shutil.copy("out/index.html", "out/coverage/copy.html")
    parcels.write("out/coverage/rates/zones.cpp.html", "the user's own")
    manifest = Path("out/.profdata-pages.json")
    manifest.write_text(json.dumps([*json.loads(manifest.read_text()), "coverage/../../kept.html"]))
    parcels.coverage("--html=out", "--sources=price.cpp")
    assert pages_in("out") == [
        *("coverage/copy.html", "coverage/rates/price.cpp.html", "coverage/rates/zones.cpp.html"),
        "index.html",
    ]
    assert not Path("out/coverage/tracking").exists()
    assert Path("kept.html").exists()


SHOW = (
    *("cov", "show", "-format=html", "builds/clang-19/quote"),
    *("-instr-profile=builds/clang-19/fragile.profraw", "-path-equivalence=/ci/clang-19/parcels,."),
)


def test_cov_show_writes_llvm_covs_paths_and_totals(parcels, visit):
    options = ("-show-expansions", "-show-branches=percent", "-show-mcdc", "-project-title=Rates")
    parcels.profdata(*SHOW, *options, "-show-directory-coverage", "-output-dir=out")
    folder = "coverage/ci/clang-19/parcels"
    assert {"index.html", f"{folder}/rates/index.html", f"{folder}/rates/price.cpp.html"} <= {
        *pages_in("out")
    }
    table = parcels.profdata("cov", "report", *SHOW[3:]).out
    lines, missed = map(int, table.splitlines()[-1].split()[7:9])
    page = visit("out/index.html")
    assert f"{lines - missed} of {lines}" in page.inner_text(".cards li")

    page = visit(f"out/{folder}/rates/index.html")
    page.click("text=price.cpp")
    page.wait_for_selector("#L15 li:visible")
    assert page.locator("#L15 li:visible").all_inner_texts() == [
        "zone == Zone::overseas never true false 100%"
    ]
    page.click("text=Expansion of REQUIRE")
    assert page.locator(".inset mark:visible").all_inner_texts() == ["return refusal"]
    assert page.locator(".mcdc").count() == 1


def test_cov_show_without_a_folder_prints_one_page_of_what_was_asked_for(parcels):
    page = parcels.profdata(*SHOW, "-name=refund", "-name=zone_of").out
    assert re.findall(r"<h3>(.*?)</h3>", page) == ["_Z6refundii", "_Z7zone_ofPKc"]
    ids = re.findall(r' id="(\w+)"', page)
    assert len(ids) == len(set(ids))
    assert "L27" in ids and "L26" not in ids
    assert "<style>" in page and 'href="style.css"' not in page and 'class="sides"' not in page


@pytest.mark.parametrize("options", [(), ("-show-branches=count", "-show-regions")])
def test_instantiations_look_the_same_listed_together_or_one_by_one(parcels, options):
    """With `-show-expansions` each is listed alone. This file uses no macro."""
    words = (*SHOW, *options, "-show-created-time=false", "rates/bounds.h")
    page = parcels.profdata(*words).out
    assert "2 instantiations, 2 ran" in page
    assert page == parcels.profdata(*words, "-show-expansions").out


def test_a_template_escapes_all_but_what_is_html_already():
    inner = fill("<i>{text}</i>", text="""<&>"'{text}""")
    assert inner == "<i>&lt;&amp;&gt;&#34;&#39;{text}</i>"
    assert fill("{inner} {count:,}", inner=inner, count=1000) == f"{inner} 1,000"
    # What is made of HTML and plain text by other means is plain text again.
    assert "<" not in fill("{both}", both=inner + "<b>")
