import shutil
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from profdata._base import thresholds
from support import require
from support.instr import Merger
from support.reports import Project

# Chromium otherwise calls home at every start.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# Shrinking a failure can take minutes; `--hypothesis-profile=default` turns it on.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    phases=(Phase.explicit, Phase.generate),
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit.
# `nohup` does the same to SIGHUP.
signal.signal(signal.SIGINT, signal.default_int_handler)
if sys.platform != "win32":
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

collect_ignore = [] if sys.platform == "win32" else ["cli/test_windows.py"]


@pytest.fixture
def merge(tmp_path, capsys):
    return Merger(tmp_path, capsys)


@pytest.fixture
def zero_thresholds(monkeypatch):
    """Small files then take the paths of large ones, for code that runs in this process."""
    for name in filter(str.isupper, vars(thresholds)):
        monkeypatch.setattr(thresholds, name, 0)


def pytest_generate_tests(metafunc):
    """Each property test runs twice: as users have the product, and on its large-input paths."""
    if getattr(metafunc.function, "is_hypothesis_test", False):
        metafunc.parametrize("input_sizes", ["usual", "large"], indirect=True)


@pytest.fixture(autouse=True)
def input_sizes(request):
    if getattr(request, "param", None) == "large":
        request.getfixturevalue("zero_thresholds")


@pytest.fixture
def project(tmp_path, capfd, monkeypatch):
    return Project(tmp_path / "project", capfd, monkeypatch)


@pytest.fixture
def parcels(project):
    return project.with_parcels()


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium") and find_spec("playwright"), "Chromium with Playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page from the disk. No page may fail, open a dialog, or ask a network."""
    problems = []
    page = browser.new_page(viewport={"width": 1300, "height": 800})
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("requestfailed", problems.append)
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request))

    def visit(path):
        page.goto(Path(path).absolute().as_uri())
        return page

    yield visit
    page.close()
    assert problems == []
