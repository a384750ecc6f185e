"""`profdata show --debug-info`."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, error
from profdata._base.text import to_bytes
from profdata._cli.console import Console, write_report
from profdata._cli.options.show import ShowArguments
from profdata._instr.formats.correlation.probes import read_probes, require_probes
from profdata._instr.formats.correlation.sections import counters_extent
from profdata._instr.reports.probes import probes_as_yaml
from profdata._io.inputs import refuse_to_overwrite
from profdata._objects.opening import files_of, linked_objects


def show_debug_info(path: str, arguments: ShowArguments, console: Console) -> None:
    """Print how many functions the binary describes, or as YAML each of them."""
    if arguments.json or arguments.show_format == "json":
        raise error("bad-option", "JSON output is not supported for debug info correlation")
    for name in arguments.files:
        console.warn(Diagnostic("idle-option", "not read, because of --debug-info", file=name))
    refuse_to_overwrite(files_of(path), arguments.output)
    as_yaml = arguments.show_format == "yaml"
    most_warnings = arguments.max_debug_info_correlation_warnings
    report = ""
    for file in linked_objects(path):
        found = read_probes(file, console.warn, most_warnings, with_declarations=as_yaml)
        probes = require_probes(found, file)
        if as_yaml:
            report += probes_as_yaml(
                (each.name, each.hash, each.counter_offset, each.counter_count, *each.declaration)
                for each in probes
                if each.declaration
            )
            continue
        if arguments.detailed_summary:
            report += f"Counters section size: 0x{counters_extent(file).size:X} bytes\n"
        report += f"Found {len({probe.counter_offset for probe in probes})} functions\n"
    write_report(arguments.output, to_bytes(report))
