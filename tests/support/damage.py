"""What any bytes at all must survive: only a result or a ProfileError may come of them."""

from contextlib import suppress

from profdata._base.diagnostics import ProfileError
from profdata._core.family import WriteRequest
from profdata._core.releases import Target
from profdata._io.inputs import Input
from profdata._pipeline.fold import FoldOptions
from profdata._pipeline.merging import MergeOptions, merge_inputs
from profdata._pipeline.writing import encode

_OPTIONS = MergeOptions(FoldOptions(failure_mode="warn"))


def merge_and_write(*contents):
    """The codes of all diagnostics. Inputs share one reader, as in a merge."""
    diagnostics = []
    try:
        inputs = [Input("input", loaded=content) for content in contents]
        models = merge_inputs(inputs, _OPTIONS, diagnostics.append)
    except ProfileError as problem:
        return {problem.diagnostic.code}
    for encoding in (None, "text"):
        with suppress(ProfileError):
            encode(models, WriteRequest(Target(None, True, diagnostics.append), encoding))
    return {diagnostic.code for diagnostic in diagnostics}
