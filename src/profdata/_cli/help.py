"""Help text, and the same table as Markdown for the docs."""

from __future__ import annotations

from profdata._base import optional
from profdata._cli import links
from profdata._cli.commands import COMMANDS, GROUPS
from profdata._cli.options.records import CommandArguments, Option
from profdata._pipeline.families import FAMILIES

_WIDTH = 100
_HELP_COLUMN = 36


def commands_of(group: str) -> list[str]:
    """The names of a group's commands; of all commands, if `group` is empty."""
    return [name for name in COMMANDS if not group or name.startswith(f"{group} ")]


def overview(group: str = "") -> str:
    """What `profdata --help` prints, or `profdata GROUP --help`."""
    commands = "".join(
        f"  {name.removeprefix(group).strip():12}{COMMANDS[name].summary}\n"
        for name in commands_of(group)
    )
    summary = GROUPS.get(group, "Read, merge and write LLVM profiles of every version")
    program = links.spelled(group)
    return (
        f"{summary}.\n\nUsage: {program} COMMAND [OPTION...] FILE...\n\nCommands:\n{commands}\n"
        f"'{program} COMMAND --help' lists a command's options. One dash is the same as two,\n"
        "and @FILE stands for the words in FILE.\n"
    )


def _spelling(option: Option) -> str:
    names = sorted(option.names, key=lambda name: len(name) > 1)
    spelled = ", ".join(f"-{name}" if len(name) == 1 else f"--{name}" for name in names)
    return f"{spelled}={option.value}" if option.value else spelled


def _explanation(option: Option) -> str:
    if option.repeats:
        return f"{option.help} (repeatable)"
    has_default = option.value and option.default is not None
    return option.help if not has_default else f"{option.help} (default: {option.default})"


def _groups(name: str) -> dict[str, list[Option]]:
    """The command's own options under their headings."""
    options = [
        option
        for option in COMMANDS[name].load().record.options
        if not option.refusal and option not in CommandArguments.options
    ]
    titles: dict[str | None, str] = {None: "Options"}
    titles |= {family: f"Options for {row.adjective} profiles" for family, row in FAMILIES.items()}
    groups = {
        title: [option for option in options if family in _families_of(option)]
        for family, title in titles.items()
    }
    return {title: group for title, group in groups.items() if group}


def _refused(name: str) -> list[str]:
    return [f"--{option.name}" for option in COMMANDS[name].load().record.options if option.refusal]


def command_help(name: str) -> str:
    """What `profdata NAME --help` prints."""
    command = COMMANDS[name]
    usage = f"Usage: {links.spelled(name)} [OPTION...] {command.operands}"
    lines = [f"{command.summary}.", "", usage]
    groups = _groups(name)
    help, version = CommandArguments.options
    short_help = Option(help.help, aliases="h", name=help.name)
    groups.setdefault("Options", []).extend((short_help, version))
    indent = " " * _HELP_COLUMN
    for title, options in groups.items():
        lines += ["", f"{title}:"]
        for option in options:
            head = f"  {_spelling(option)}  ".ljust(_HELP_COLUMN)
            if len(head) > _HELP_COLUMN:
                lines.append(head.rstrip())
                head = indent
            lines += optional.textwrap.wrap(
                _explanation(option), _WIDTH, initial_indent=head, subsequent_indent=indent
            )
    if refused := _refused(name):
        text = f"Not supported: {', '.join(refused)}."
        lines += ["", *optional.textwrap.wrap(text, _WIDTH, break_on_hyphens=False)]
    return "\n".join(lines) + "\n"


def reference() -> str:
    """The generated part of docs/command-line.md."""
    lines = []
    for name, command in COMMANDS.items():
        lines += [f"## {name}", "", f"`profdata {name} [OPTION...] {command.operands}`", ""]
        lines += [f"{command.summary}.", ""]
        for title, options in _groups(name).items():
            lines += [f"| {title} | Meaning |", "|---|---|"]
            for option in options:
                cells = (f"`{_spelling(option)}`", _explanation(option))
                lines.append("| {} | {} |".format(*(cell.replace("|", "\\|") for cell in cells)))
            lines.append("")
        if refused := _refused(name):
            lines += ["Not supported: " + ", ".join(f"`{option}`" for option in refused) + ".", ""]
    return "\n".join(lines)


def _families_of(option: Option) -> list[str] | list[None]:
    return option.family.split() if option.family else [None]
