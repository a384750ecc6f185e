"""What any bytes at all must survive: only a result or a ProfileError may come of them."""

from contextlib import suppress

from profdata._base.diagnostics import ProfileError
from profdata._io.inputs import Input
from profdata._pipeline.fold import FoldOptions
from profdata._pipeline.merging import MergeOptions, merge_inputs
from profdata._pipeline.writing import WriteOptions, encode

_OPTIONS = MergeOptions(FoldOptions(failure_mode="warn"), threads=1, keep_vtable_names=True)


def merge_and_write(*contents):
    """The codes of all diagnostics. Inputs share one reader, as in a merge."""
    diagnostics = []
    try:
        inputs = [Input("input", loaded=content) for content in contents]
        model = merge_inputs(inputs, _OPTIONS, diagnostics.append)
    except ProfileError as problem:
        return {problem.diagnostic.code}
    for encoding in (None, "text"):
        with suppress(ProfileError):
            encode(model, WriteOptions(encoding, allow_loss=True), diagnostics.append)
    return {diagnostic.code for diagnostic in diagnostics}
