"""Finds the command, runs it, and turns what it raises into a message and a status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from profdata._base.diagnostics import Diagnostic, ProfileError
from profdata._base.hints import TYPE_CHECKING
from profdata._base.version import VERSION
from profdata._cli import help, process
from profdata._cli.commands import COMMANDS
from profdata._cli.console import Console
from profdata._cli.options.records import CommandArguments
from profdata._cli.syntax import UsageError, parse, split_words, suggestion, with_response_files
from profdata._io.storage import STANDARD_STREAM, write_file

if TYPE_CHECKING:
    from typing import NoReturn

DEFAULTS_VARIABLE = "PROFDATA_MERGE_OPTIONS"
# Clients read the version of the tool that we stand in for from the second line.
_VERSION_TEXT = f"profdata {VERSION}\n  compatible with llvm-profdata of LLVM version 22\n"


def run() -> NoReturn:
    """The program."""
    process.prepare()
    process.leave(main(sys.argv[1:]))


def main(words: Sequence[str]) -> int:
    """Run one command line, and give its status."""
    console = Console()
    try:
        status = _dispatch(list(with_response_files(words)), console)
        console.close()
        return status
    except ProfileError as problem:
        console.fail(problem.diagnostic)
    except UsageError as problem:
        for line in f"profdata: {problem}".split("\n"):
            console.say(line)
    except MemoryError:
        console.fail(Diagnostic("out-of-memory", "out of memory"))
    except BrokenPipeError:
        pass  # The reader has all that it wanted.
    except KeyboardInterrupt:
        return process.INTERRUPTED
    return 1


def _dispatch(words: list[str], console: Console) -> int:
    if not words:
        raise UsageError("No subcommand specified! Run profdata --help for usage.")
    name, *words = words
    if words and f"{name} {words[0]}" in COMMANDS:
        name = f"{name} {words.pop(0)}"
    if name not in COMMANDS:
        if not name.startswith("-"):
            raise UsageError(f"Unknown subcommand '{name}'.{suggestion(name, COMMANDS)}")
        return _print_about(None, version=parse([name], CommandArguments).version)
    if name == "merge":
        defaults = split_words(os.environ.get(DEFAULTS_VARIABLE, ""), DEFAULTS_VARIABLE)
        words = [*with_response_files(defaults), *words]
    program = COMMANDS[name].load()
    arguments = parse(words, program.record)
    if arguments.help or arguments.version:
        return _print_about(name, version=arguments.version)
    return program.run(arguments, console) or 0


def _print_about(command: str | None, *, version: bool) -> int:
    text = _VERSION_TEXT if version else help.command_help(command) if command else help.overview()
    write_file(STANDARD_STREAM, text.encode())
    return 0
