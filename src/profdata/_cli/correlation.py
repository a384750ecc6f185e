"""The options of `merge` that name the binaries of correlated profiles."""

from __future__ import annotations

from profdata._base.diagnostics import Warn, error
from profdata._cli.options.merge import CorrelationArguments
from profdata._instr.formats.correlation.binaries import Source
from profdata._instr.formats.correlation.correlator import Correlator
from profdata._objects.finding import BinaryFinder


def given_correlator(arguments: CorrelationArguments, warn: Warn) -> Correlator | None:
    directories = arguments.debug_file_directory
    if directories and not arguments.correlate:
        raise error("bad-option", "Expected --correlate when --debug-file-directory is provided")
    if arguments.correlate and not directories:
        raise error("bad-option", "Expected --debug-file-directory when --correlate is provided")
    # An empty name, as from a script's unset variable, names no binary for llvm-profdata either.
    files: list[tuple[str, Source]] = [
        (path, "debug-info") for path in arguments.debug_info if path
    ]
    files += [(path, "binary") for path in arguments.binary_file if path]
    if not files and not directories:
        return None
    return Correlator(
        files,
        warn,
        finder=BinaryFinder((), directories),
        source="debug-info" if arguments.correlate == "debug-info" else "binary",
        most_warnings=arguments.max_debug_info_correlation_warnings,
    )
