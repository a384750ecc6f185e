"""Writes the generated parts of the docs from the tables of options and of codes."""

from pathlib import Path

from profdata._base import codes
from profdata._cli import help

DOCS = Path(__file__).resolve().parent.parent / "docs"

for name, table in {"command-line.md": help, "troubleshooting.md": codes}.items():
    introduction, mark, _ = (DOCS / name).read_text(encoding="utf-8").partition("-->\n\n")
    (DOCS / name).write_text(introduction + mark + table.reference(), encoding="utf-8")
