"""Takes the options of `coverage` that the command line leaves open from `profdata.toml`."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Iterator
from profdata._cli.options.coverage import CoverageArguments
from profdata._cli.options.records import CommandArguments, Option
from profdata._cli.syntax import UsageError, parse
from profdata._coverage.project.paths import git_top_level
from profdata._io.contents import read_text
from profdata._io.names import STANDARD_STREAM, is_url

_FILE_NAME = "profdata.toml"
_TABLE = "coverage"
_INPUTS = Option("", "FILE", repeats=True, name="inputs")
_OPTIONS = {
    option.name: option
    for option in (*CoverageArguments.options, _INPUTS)
    if option not in CommandArguments.options and option.name != "config"
}


def add_configuration(arguments: CoverageArguments) -> set[str]:
    """Returns the names of the options that it set.

    An option on the command line replaces the file's value, or all its values, for that key.
    """
    path = arguments.config or _found(arguments.root)
    if path is None:
        return set()
    try:
        document = optional.tomllib.loads(read_text(path))
        table = document.pop(_TABLE, {})
        if not isinstance(table, dict):
            raise _bad(f"'{_TABLE}' must be a table", path)
        words = [
            word for key, value in (document | table).items() for word in _words(key, value, path)
        ]
        configured = parse(words, CoverageArguments)
    except (optional.tomllib.TOMLDecodeError, UsageError) as cause:
        raise _bad(str(cause), path) from None
    given = {option.name for option in arguments.given}
    for option in configured.given:
        if option.name not in given:
            setattr(arguments, option.attribute, getattr(configured, option.attribute))
            arguments.given.append(option)
    arguments.files = arguments.files or configured.files
    return {option.name for option in configured.given} - given


def _found(root: str | None) -> str | None:
    """In `--root`; else in the working directory, or above it as far as the git top level."""
    folders = [root] if root else []
    folder, top = os.getcwd(), git_top_level(os.curdir)
    folders.append(os.curdir)
    while top and folder != top:
        folder = os.path.dirname(folder)
        folders.append(os.path.relpath(folder))
    paths = (os.path.normpath(os.path.join(each, _FILE_NAME)) for each in folders)
    return next(filter(os.path.isfile, paths), None)


def _bad(message: str, path: str) -> ProfileError:
    return error("bad-option", message, file=path)


def _words(key: str, value: object, path: str) -> Iterator[str]:
    """What one entry of the file would be on the command line."""
    option = _OPTIONS.get(key.replace("_", "-"))
    if option is None:
        close = optional.difflib.get_close_matches(key, _OPTIONS, n=1)
        guess = f"; did you mean '{close[0]}'?" if close else ""
        raise _bad(f"unknown option '{key}'{guess}", path)
    for each in value if option.repeats and isinstance(value, list) else [value]:
        if option.value is None and not isinstance(each, bool):
            raise _bad(f"'{key}' must be true or false", path)
        if option.value and (isinstance(each, bool) or not isinstance(each, str | int | float)):
            kinds = "a string or a list of strings" if option.repeats else "a string or a number"
            raise _bad(f"'{key}' must be {kinds}", path)
        text = _from_folder(option, str(each), os.path.dirname(path))
        if option is _INPUTS:
            yield os.path.join(os.curdir, text) if text.startswith("-") else text
        else:
            yield f"--{option.name}={text}"


def _from_folder(option: Option, text: str, folder: str) -> str:
    """A path in the file starts from the file's folder, wherever the command is run."""
    if option.name == "map-path" and "=" in text:
        old, _, new = text.partition("=")
        return f"{old}={os.path.join(folder, new)}"
    is_patch = option.name == "changed" and os.path.isfile(os.path.join(folder, text))
    is_path = is_patch or option.value in ("FILE", "DIR")
    if not is_path or text == STANDARD_STREAM or is_url(text):
        return text
    return os.path.join(folder, text)
