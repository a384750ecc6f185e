import ast
import re

import pytest

from profdata._cli.help import reference
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_option_tables_are_current():
    assert (ROOT / "docs/command-line.md").read_text().endswith(reference()), "run make docs"


def test_troubleshooting_lists_the_codes_in_the_source_and_no_others():
    trees = [ast.parse(path.read_text()) for path in (ROOT / "src").rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    raised = {
        node.args[0].value
        for node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) in ("error", "Diagnostic")
        and isinstance(node.args[0], ast.Constant)
    }
    page = (ROOT / "docs/troubleshooting.md").read_text().partition("## Reading")[2]
    listed = set(re.findall(r"^\| `([a-z0-9-]+)` \|", page, re.MULTILINE))
    assert raised <= listed
    assert listed <= {node.value for node in nodes if isinstance(node, ast.Constant)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
