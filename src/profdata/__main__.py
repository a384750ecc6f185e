"""The program: `profdata`, `python -m profdata`, and those that `profdata launchers` writes."""

import gc
import sys

from profdata._base.kernels.bytecode import load_directly

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


def run() -> "NoReturn":
    """Run the command line, and end the process."""
    # The imports would start the collector, and our code makes few cycles for it to find.
    gc.disable()
    load_directly()
    from profdata._cli import process

    try:
        process.prepare()
        from profdata._cli import links, main

        process.leave(main.main([*links.implied_words(), *sys.argv[1:]]))
    except KeyboardInterrupt:
        process.leave(process.INTERRUPTED)


if __name__ == "__main__":
    run()
