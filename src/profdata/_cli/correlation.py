"""The options of `merge` that name the binaries of correlated profiles."""

from __future__ import annotations

from profdata._base.diagnostics import Warn, error
from profdata._cli.options.merge import CorrelationArguments
from profdata._instr.formats.correlation.binaries import Source
from profdata._instr.formats.correlation.correlator import Correlator
from profdata._objects.finding import BinaryFinder

_SOURCES: dict[str | None, Source] = {"debug-info": "debug-info", "binary": "binary"}


def given_correlator(arguments: CorrelationArguments, warn: Warn) -> Correlator | None:
    """The correlator; None if the options name no binary and no place to look for one."""
    finder = BinaryFinder((), arguments.debug_file_directory, debuginfod=arguments.debuginfod)
    if arguments.correlate and not finder.searches:
        message = "Expected --debug-file-directory or --debuginfod when --correlate is provided"
        raise error("bad-option", message)
    # An empty name, as from a script's unset variable, names no binary for llvm-profdata either.
    files: list[tuple[str, Source]] = [
        (path, "debug-info") for path in arguments.debug_info if path
    ]
    files += [(path, "binary") for path in arguments.binary_file if path]
    if not files and not finder.searches:
        return None
    return Correlator(
        files,
        warn,
        finder=finder,
        source=_SOURCES.get(arguments.correlate),
        most_warnings=arguments.max_debug_info_correlation_warnings,
    )
