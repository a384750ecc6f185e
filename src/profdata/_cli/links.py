"""The program under another name: through a link, it stands in for one of LLVM's tools."""

import os
import sys

OWN_NAME = "profdata"
_COVERAGE_TOOL = "llvm-cov"


def program_name() -> str:
    """The name for messages. A link may add a release, as `llvm-cov-22` does."""
    name = os.path.basename(sys.argv[0]).removesuffix(".exe")
    return name if name.startswith((_COVERAGE_TOOL, "llvm-profdata")) else OWN_NAME


def implied_words() -> list[str]:
    """What the program's name puts in front of the command line."""
    return ["cov"] if program_name().startswith(_COVERAGE_TOOL) else []


def spelled(command: str) -> str:
    """A command of the table, as the user types it: `cov show` may be `llvm-cov show`."""
    return " ".join([program_name(), *command.split()[len(implied_words()) :]])
