"""`profdata launchers`."""

from __future__ import annotations

import os

from profdata._cli.console import Console, write_report
from profdata._cli.options.launchers import LaunchersArguments
from profdata._cli.syntax import UsageError
from profdata._io.launchers import write_launchers
from profdata._io.names import STANDARD_STREAM


def run(arguments: LaunchersArguments, console: Console) -> None:
    """Write the launchers, and print their paths."""
    if len(arguments.files) != 1:
        raise UsageError("launchers needs one folder. See profdata launchers -help")
    paths = write_launchers(arguments.files[0], replace=arguments.force)
    write_report(STANDARD_STREAM, b"".join(os.fsencode(path) + b"\n" for path in paths))
