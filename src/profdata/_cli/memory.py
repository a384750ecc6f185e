"""The options that concern memory profiles, for the commands that take them."""

from __future__ import annotations

import time

from profdata._cli.console import Console
from profdata._cli.options.common import MemoryArguments
from profdata._core.family import Step
from profdata._memprof.formats.binaries import ProfiledBinaries
from profdata._memprof.ops.hotness import RandomHotness


def given_binaries(arguments: MemoryArguments) -> ProfiledBinaries:
    """They are opened now, so that a wrong path shows before any input is read."""
    # An empty name, as from a script's unset variable, names no binary for llvm-profdata either.
    paths = filter(None, arguments.profiled_binary)
    return ProfiledBinaries(paths, arguments.debug_file_directory, debuginfod=arguments.debuginfod)


def random_hotness(seed: int, console: Console) -> Step:
    """As in llvm-profdata, a seed of 0 stands for the time, and the seed is printed."""
    seed = seed or int(time.time())
    console.say(f"random hotness seed = {seed}")
    return RandomHotness(seed)
