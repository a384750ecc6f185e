"""`profdata show --debug-info`."""

from __future__ import annotations

import os

from profdata._base.diagnostics import Diagnostic, error
from profdata._base.text import to_bytes
from profdata._cli.console import Console, write_report
from profdata._cli.syntax import Arguments
from profdata._instr.formats.correlation.probes import counters_extent, read_probes
from profdata._instr.reports.probes import probes_as_yaml
from profdata._objects.declarations import find_declarations
from profdata._objects.elf import open_elf


def show_debug_info(arguments: Arguments, console: Console) -> None:
    path = arguments.debug_info
    if arguments.json or arguments.show_format == "json":
        raise error("bad-option", "JSON output is not supported for debug info correlation")
    for name in arguments.files:
        console.warn(Diagnostic("idle-option", "not read, because of --debug-info", file=name))
    with open_elf(path) as elf:
        if os.path.isfile(arguments.output) and os.path.samefile(path, arguments.output):
            message = "Input file name cannot be the same as the output file name!"
            raise error("bad-option", message, file=path)
        probes = read_probes(elf, console.warn, arguments.max_debug_info_correlation_warnings)
        if arguments.show_format == "yaml":
            declarations = find_declarations(elf, [probe.function for probe in probes])
            report = probes_as_yaml(
                (each.name, each.hash, each.counter_offset, each.counter_count, *declaration)
                for each, declaration in zip(probes, declarations, strict=True)
            )
        else:
            report = f"Found {len({probe.counter_offset for probe in probes})} functions\n"
            if arguments.detailed_summary:
                report = f"Counters section size: 0x{counters_extent(elf).size:X} bytes\n{report}"
    write_report(arguments.output, to_bytes(report))
