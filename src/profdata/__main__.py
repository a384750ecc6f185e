"""The program: `profdata`, `python -m profdata`, and those that `profdata launchers` writes."""

from __future__ import annotations

import sys

from profdata._base.hints import TYPE_CHECKING
from profdata._cli import process

if TYPE_CHECKING:
    from typing import NoReturn


def run() -> NoReturn:
    """Run the command line, and end the process."""
    try:
        # The imports are a part of the work that this speeds up, and that a signal may interrupt.
        process.prepare()
        from profdata._cli import links, main

        process.leave(main.main([*links.implied_words(), *sys.argv[1:]]))
    except KeyboardInterrupt:
        process.leave(process.INTERRUPTED)


if __name__ == "__main__":
    run()
