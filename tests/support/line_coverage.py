"""A pytest plugin that fails the run if the tests reach too few lines. CI uses it.

Lines count whether they ran in a test's own process or in a command that it started. Kernels are
compiled, so their lines cannot be seen.
"""

import marshal
import os
import shutil
from collections import defaultdict

import coverage
import pytest

from support import ROOT

FLOOR = 96
"""The least percentage of lines."""

PACKAGE = ROOT / "src" / "profdata"
FOLDER = ROOT / "build" / "coverage"
IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ

if not IS_WORKER:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
os.environ["LINE_COVERAGE_PACKAGE"] = str(PACKAGE)
os.environ["LINE_COVERAGE_FOLDER"] = str(FOLDER)
os.environ["PYTHONPATH"] = str(ROOT / "tests" / "support" / "tracing")

# It starts on import, before conftest.py imports the product.
measurement = coverage.Coverage(
    data_file=FOLDER / "data",
    data_suffix=True,
    config_file=False,
    source=[str(PACKAGE)],
    omit=["*/_native/*", "*/kernels/*"],
)
measurement.start()


def _add_the_commands_lines():
    lines = defaultdict(set)
    for path in FOLDER.glob("*.lines"):
        for file, line in marshal.loads(path.read_bytes()):
            lines[file].add(line)
    data = measurement.get_data()
    data.add_lines({file: lines[file] - {None} for file in lines.keys() & data.measured_files()})


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    measurement.stop()
    measurement.save()
    if IS_WORKER:
        return
    measurement.combine()
    _add_the_commands_lines()
    print()
    percentage = measurement.report(skip_covered=True, show_missing=True)
    if percentage < FLOOR:
        print(f"The tests reach {percentage:.1f}% of the lines, and the floor is {FLOOR}%.")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
