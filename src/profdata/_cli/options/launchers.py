"""The options of `launchers`."""

from profdata._cli.options.records import CommandArguments, flag


class LaunchersArguments(CommandArguments):
    """All the options of `launchers`."""

    force = flag("Replace other programs named llvm-profdata and llvm-cov")
