"""Finds the command, runs it, and turns what it raises into a message and a status."""

from __future__ import annotations

import _signal as signal  # The public module adds only enums, and a tenth to the start-up.
import gc
import os
import sys
from collections.abc import Sequence

from profdata._base.diagnostics import Diagnostic, ProfileError
from profdata._base.hints import TYPE_CHECKING
from profdata._base.version import VERSION as VERSION_NUMBER
from profdata._cli.console import Console
from profdata._cli.options import COMMANDS, HELP, VERSION
from profdata._cli.syntax import UsageError, parse, split_words, suggestion, with_response_files
from profdata._io.storage import STANDARD_STREAM, write_file
from profdata._native.heap import use_huge_pages

if TYPE_CHECKING:
    from typing import NoReturn

DEFAULTS_VARIABLE = "PROFDATA_MERGE_OPTIONS"
# Clients read the version of the tool that we stand in for from the second line.
_VERSION_TEXT = f"profdata {VERSION_NUMBER}\n  compatible with llvm-profdata of LLVM version 22\n"


def run() -> NoReturn:
    """The program. A termination request unwinds as Ctrl-C does, so no temporary file stays."""
    gc.disable()
    use_huge_pages()
    signal.signal(signal.SIGTERM, _terminate)
    status = main(sys.argv[1:])
    # All output is flushed. Taking the interpreter apart would cost a small merge a fifth more.
    os._exit(status)


def _terminate(number: int, frame: object) -> NoReturn:
    raise SystemExit(128 + number)


def main(words: Sequence[str]) -> int:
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
        return 128 + signal.SIGINT
    return 1


def _dispatch(words: list[str], console: Console) -> int:
    if not words:
        raise UsageError("No subcommand specified! Run profdata --help for usage.")
    name, *words = words
    if name not in COMMANDS:
        if not name.startswith("-"):
            raise UsageError(f"Unknown subcommand '{name}'.{suggestion(name, COMMANDS)}")
        return _print_about(None, version=parse([name], (HELP, VERSION)).version)
    if name == "merge":
        defaults = split_words(os.environ.get(DEFAULTS_VARIABLE, ""), DEFAULTS_VARIABLE)
        words = [*with_response_files(defaults), *words]
    arguments = parse(words, (*COMMANDS[name].options, HELP, VERSION))
    if arguments.help or arguments.version:
        return _print_about(name, version=arguments.version)
    command = __import__(f"profdata._cli.{name}", fromlist=["run"])
    status: int | None = command.run(arguments, console)
    return status or 0


def _print_about(command: str | None, *, version: bool) -> int:
    from profdata._cli.help import command_help, overview

    text = _VERSION_TEXT if version else command_help(command) if command else overview()
    write_file(STANDARD_STREAM, text.encode())
    return 0
