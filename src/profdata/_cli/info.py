"""`profdata info`."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic
from profdata._base.text import counted
from profdata._cli import parts
from profdata._cli.console import Console, write_report
from profdata._cli.inputs import find_inputs
from profdata._cli.options.info import InfoArguments
from profdata._compare import info
from profdata._core.settings import Settings
from profdata._io.inputs import refuse_to_overwrite
from profdata._labels.model import normalised
from profdata._labels.rules import LabelRules
from profdata._pipeline.inspecting import Inspector


def run(arguments: InfoArguments, console: Console) -> int:
    """Describe each input. The status is 1 if any is unusable."""
    inputs = find_inputs(arguments, "info", console.warn, output=arguments.output)
    refuse_to_overwrite((each.location for each in inputs), arguments.output)
    rules = LabelRules(select=normalised(arguments.select))
    inspector = Inspector(arguments.family, Settings(parts.memory_reading(arguments)), rules)
    describe = info.inspection_json if arguments.json else info.inspection_text
    texts = []
    unusable = 0
    for found in inspector.inspect(inputs):
        texts.append(describe(found))
        unusable += found.problem is not None
    for warning in inputs[0].choice.warnings() if inputs[0].choice else ():
        console.warn(warning)
    if rules.select and not texts:
        console.warn(Diagnostic("no-match", f"no input carries {rules.selection()}"))
    if len(texts) > 1:
        if not arguments.json:
            texts.append(f"\n{counted(len(texts), 'profile')}, {unusable:,} unusable\n")
        if functions := dict(inspector.hashes.several_hashes()):
            listing = info.several_hashes_json if arguments.json else info.several_hashes_text
            texts.append(listing(functions))
    write_report(arguments.output, "".join(texts).encode())
    return 1 if unusable else 0
