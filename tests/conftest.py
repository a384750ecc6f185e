import signal
import sys

import pytest
from hypothesis import Phase, settings

from profdata._base import thresholds
from support.instr import Merger
from support.reports import Project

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
signal.signal(signal.SIGINT, signal.default_int_handler)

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
