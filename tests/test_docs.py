import ast
import re

import pytest

from profdata._base import codes
from profdata._cli import help
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(("page", "table"), [("command-line", help), ("troubleshooting", codes)])
def test_the_generated_tables_are_current(page, table):
    assert (ROOT / f"docs/{page}.md").read_text().endswith(table.reference()), "run make docs"


def test_the_table_has_the_codes_in_the_source_and_no_others():
    sources = [path for path in (ROOT / "src").rglob("*.py") if path.name != "codes.py"]
    trees = [ast.parse(path.read_text()) for path in sources]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    raised = {
        node.args[0].value
        for node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) in ("error", "Diagnostic")
        and isinstance(node.args[0], ast.Constant)
    }
    listed = {name for group in codes.CODES.values() for name in group}
    assert raised <= listed
    assert listed <= {node.value for node in nodes if isinstance(node, ast.Constant)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert (
        page.name == "README.md" or f"({page.relative_to(ROOT).as_posix()})" in PAGES[0].read_text()
    )
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
