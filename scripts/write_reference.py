"""Writes the option tables of docs/command-line.md from the table that the parser uses."""

from pathlib import Path

from profdata._cli.help import reference

page = Path(__file__).resolve().parent.parent / "docs" / "command-line.md"
introduction, mark, _ = page.read_text(encoding="utf-8").partition("-->\n\n")
page.write_text(introduction + mark + reference(), encoding="utf-8")
