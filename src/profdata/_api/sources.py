"""From what callers pass as a profile to the pipeline's inputs, and from models back."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Sequence
from typing import Protocol, SupportsFloat, TypeAlias, runtime_checkable

from profdata._api.arguments import Path, pair, path_of, ratio, wrong_type
from profdata._api.instr_profile import InstrProfile
from profdata._api.memory_profile import MemoryProfile
from profdata._api.sample_profile import SampleProfile
from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._core.family import Model, Pieces
from profdata._instr.model.profile import InstrModel
from profdata._io.inputs import Input
from profdata._io.output import write_pieces
from profdata._memprof.model.profile import MemoryModel
from profdata._pipeline.families import noun_of, share_a_file
from profdata._sample.model.profile import SampleModel


@runtime_checkable
class Readable(Protocol):
    def read(self) -> bytes: ...


@runtime_checkable
class Writable(Protocol):
    """A file that is open for writing bytes."""

    def write(self, content: bytes, /) -> object: ...


AnyProfile: TypeAlias = InstrProfile | SampleProfile | MemoryProfile
"""A profile of any family."""
Source: TypeAlias = Path | bytes | bytearray | memoryview | Readable
"""Where a stored profile can be read from."""
Given: TypeAlias = Source | AnyProfile
"""A stored profile, or one in memory."""
Weighted: TypeAlias = Given | tuple[Given, SupportsFloat]
"""An input of a merge, with or without a weight."""


def profile_of(models: Sequence[Model], family: str | None, warn: Warn) -> AnyProfile:
    """The public view of what one file holds. With `family`, that must be among it."""
    if family and all(model.family != family for model in models):
        raise error("wrong-family", f"this is {noun_of(models[0].family)}, not {noun_of(family)}")
    first, last = models[0], models[-1]
    memory = MemoryProfile._of(last) if isinstance(last, MemoryModel) else None
    if memory is not None and (first is last or family == last.family):
        if first is not last:
            message = "there are counts too, which are left out"
            hint = "without `family`, the result is an InstrProfile whose `memory` is this one"
            warn(Diagnostic("profile-left-out", message, hint=hint))
        return memory
    if isinstance(first, InstrModel):
        return InstrProfile._of(first).with_memory(memory)
    if isinstance(first, SampleModel):
        return SampleProfile._of(first)
    raise error("wrong-family", f"the library has no class for {noun_of(first.family)}")


def refuse_text_mode(file: object) -> None:
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file must be open in binary mode, even for a text profile")


def check_destination(destination: object) -> str | None:
    """Its path or URL, or None for a binary file. Raises TypeError for anything else."""
    if isinstance(destination, str | os.PathLike):
        return path_of(destination)
    if not isinstance(destination, Writable):
        raise wrong_type("destination", "a path or a binary file", destination)
    refuse_text_mode(destination)
    return None


def write_to(destination: Path | Writable, parts: Pieces) -> None:
    """Write the whole output to a destination that `check_destination` has accepted."""
    if isinstance(destination, str | os.PathLike):
        write_pieces(path_of(destination), parts)
    else:
        _write_whole(destination, b"".join(parts))


def _write_whole(file: Writable, content: bytes) -> None:
    """A file without a buffer may take only a part, and says so in nothing but its result."""
    if not isinstance(file, io.RawIOBase):
        file.write(content)
        return
    rest = memoryview(content)
    while rest:
        if not (written := file.write(rest)):
            raise BlockingIOError(errno.EAGAIN, "the file took only a part of the profile")
        rest = rest[written:]


def file_input(source: Source, unnamed: str) -> Input:
    """A path is not opened yet. Content without a name is called `unnamed` in messages."""
    if isinstance(source, str | os.PathLike):
        return Input(path_of(source))
    name = getattr(source, "name", None)
    if isinstance(source, Readable):
        refuse_text_mode(source)
        source = source.read()
    if not isinstance(source, bytes | bytearray | memoryview):
        raise wrong_type("a source", "a path, bytes or a binary file", source)
    content = bytes(source)
    return Input(name if isinstance(name, str) else unnamed, 1, len(content), content)


def given_input(given: Given, unnamed: str, family: str | None) -> Input:
    """As `file_input`, but also for a profile, which must then suit the family."""
    if not isinstance(given, AnyProfile):
        return file_input(given, unnamed)
    if family and not share_a_file(family, given._model.family):
        message = f"this is {noun_of(given._model.family)}, not {noun_of(family)}"
        raise error("wrong-family", message, file=unnamed)
    return Input(unnamed, loaded=given._models())


def weighted_input(item: Weighted, position: int, family: str | None) -> Input:
    """One of the inputs of `merge`, which is alone or paired with its weight."""
    given, weight = pair(item, "(input, weight)") if isinstance(item, tuple) else (item, 1)
    exact = ratio(weight, "a weight")
    return given_input(given, f"<input {position}>", family).with_weight(exact)
