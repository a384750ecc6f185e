"""Reads the operands of a diff, whose second may be an instrumented binary."""

from __future__ import annotations

import os

from profdata._base.diagnostics import Warn, error
from profdata._compare.diff import PROGRAM
from profdata._core.family import Model
from profdata._instr.formats.correlation.expected import expected_profile
from profdata._instr.model.profile import InstrModel
from profdata._io.inputs import Input
from profdata._io.names import without_file_scheme
from profdata._io.random_access import open_random_access
from profdata._objects.opening import HEAD_SIZE, is_object
from profdata._pipeline.families import noun_of
from profdata._pipeline.reading import Operand, ReadOptions, read_pair


def read_for_diff(
    base: Input, test: Input, options: ReadOptions, warn: Warn
) -> tuple[Model, Model]:
    """As `read_pair`. A binary gives the records that its compiler expects, with no counts."""
    if _is_binary(base):
        message = "this is a binary, and the base of a diff is a profile"
        raise error("bad-option", message, file=base.name, hint="name the binary second")
    if not _is_binary(test):
        return read_pair(base, test, options, warn)
    first = Operand(base, options, warn).models()[0]
    if not isinstance(first, InstrModel):
        message = (
            f"a binary can be compared only with counters, and this is {noun_of(first.family)}"
        )
        hint = "compare it with a profile of the new build"
        raise error("wrong-family", message, file=base.name, hint=hint)
    expected = expected_profile(without_file_scheme(test.location), warn)
    return first, expected._replace(origin=PROGRAM)


def _is_binary(given: Input) -> bool:
    """Only a regular file is looked at, because a pipe gives its bytes once."""
    if given.loaded is not None or not os.path.isfile(without_file_scheme(given.location)):
        return False
    with open_random_access(given.location) as file:
        return is_object(file.read(0, HEAD_SIZE))
