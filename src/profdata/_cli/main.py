"""Finds the command, runs it, and turns what it raises into a message and a status."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, ProfileError
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._base.version import VERSION
from profdata._cli import links, process
from profdata._cli.commands import COMMANDS, GROUPS, REFUSED
from profdata._cli.console import Console
from profdata._cli.options.records import CommandArguments
from profdata._cli.response_files import split_words, with_response_files
from profdata._cli.syntax import UsageError, parse, suggestion
from profdata._io.names import STANDARD_STREAM, with_wildcards_expanded
from profdata._io.output import write_file

if TYPE_CHECKING:
    from profdata._cli import help
else:
    help = optional.later("profdata._cli.help")

DEFAULTS_VARIABLE = "PROFDATA_MERGE_OPTIONS"
_FEWER_THREADS = "fewer threads need less; try -j 1"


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
        for line in f"{links.program_name()}: {problem}".split("\n"):
            console.say(line)
    except MemoryError:
        console.fail(Diagnostic("out-of-memory", "out of memory", hint=_FEWER_THREADS))
    except BrokenPipeError:
        pass  # The reader has all that it wanted.
    except ModuleNotFoundError as cause:
        hint = "install profdata again, with its dependencies"
        console.fail(Diagnostic("missing-extra", f"a package is missing: {cause}", hint=hint))
    except (ImportError, OSError) as cause:
        # A limit on memory or on open files can strike anywhere, even while a module is loaded.
        message = f"the system refused: {cause}"
        console.fail(Diagnostic("io-error", message, hint=f"under a limit, {_FEWER_THREADS}"))
    except KeyboardInterrupt:
        return process.INTERRUPTED
    return 1


def _dispatch(words: list[str], console: Console) -> int:
    group = words.pop(0) if words and words[0] in GROUPS else ""
    if not words:
        raise UsageError(f"No subcommand specified! Run {links.spelled(group)} --help for usage.")
    word, *words = words
    name = f"{group} {word}" if group else word
    if name in REFUSED:
        raise UsageError(f"'{word}' is not supported: {REFUSED[name]}")
    if name not in COMMANDS:
        if not word.startswith("-"):
            known = (each.removeprefix(group).strip() for each in help.commands_of(group))
            raise UsageError(f"Unknown subcommand '{word}'.{suggestion(word, known)}")
        return _print_about(group, version=parse([word], CommandArguments).version)
    if name == "merge":
        defaults = split_words(os.environ.get(DEFAULTS_VARIABLE, ""), DEFAULTS_VARIABLE)
        words = [*with_response_files(defaults), *words]
    program = COMMANDS[name].load()
    arguments = parse(words, program.record)
    if arguments.help or arguments.version:
        return _print_about(name, version=arguments.version)
    _expand_wildcards(arguments)
    return program.run(arguments, console) or 0


def _expand_wildcards(arguments: CommandArguments) -> None:
    """Only in operands, since the value of an option may be a pattern of its own."""
    lists = {option.attribute for option in arguments.given if option.takes_operands}
    for operands in (getattr(arguments, attribute) for attribute in ("files", *lists)):
        operands[:] = [name for word in operands for name in with_wildcards_expanded(word)]


def _print_about(name: str, *, version: bool) -> int:
    """`name` is a command, a group of commands, or empty."""
    if version:
        # Clients read the version of the tool that we stand in for from the second line.
        tool = "llvm-cov" if name.partition(" ")[0] == "cov" else "llvm-profdata"
        text = f"profdata {VERSION}\n  compatible with {tool} of LLVM version 22\n"
    else:
        text = help.command_help(name) if name in COMMANDS else help.overview(name)
    write_file(STANDARD_STREAM, text.encode())
    return 0
