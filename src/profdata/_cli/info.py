"""`profdata info`."""

from __future__ import annotations

from profdata._base.text import counted
from profdata._cli.console import Console, write_report
from profdata._cli.inputs import find_inputs
from profdata._cli.options.info import InfoArguments
from profdata._compare import info
from profdata._pipeline.inspecting import Inspector


def run(arguments: InfoArguments, console: Console) -> int:
    inputs = find_inputs(arguments, "info", console.warn, output=arguments.output)
    inspector = Inspector(arguments.family)
    describe = info.inspection_json if arguments.json else info.inspection_text
    parts = []
    unusable = 0
    for found in inspector.inspect(inputs):
        parts.append(describe(found))
        unusable += found.problem is not None
    if len(parts) > 1:
        if not arguments.json:
            parts.append(f"\n{counted(len(parts), 'profile')}, {unusable:,} unusable\n")
        if functions := dict(inspector.hashes.several_hashes()):
            listing = info.several_hashes_json if arguments.json else info.several_hashes_text
            parts.append(listing(functions))
    write_report(arguments.output, "".join(parts).encode())
    return 1 if unusable else 0
