"""The examples in the docs run, and print what they say."""

import doctest
import re
import shutil
from importlib.util import find_spec

import pytest

from support import DATA, ROOT, require


@pytest.mark.filterwarnings("error::profdata.ProfileWarning")
@pytest.mark.parametrize("page", ["python-api.md", "coverage.md", "labels.md"])
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(DATA / "api", tmp_path, dirs_exist_ok=True)
    shutil.copy(DATA / "labels" / "v1-instr.profdata", tmp_path / "labelled.profdata")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    has_frames = all(map(find_spec, ("duckdb", "pandas", "polars")))
    require("import duckdb" not in text or has_frames, "the 'frames' extra")
    blocks = re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert (failed, attempted) == (0, text.count("\n>>> "))
