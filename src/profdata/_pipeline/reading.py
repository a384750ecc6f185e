"""Reads what a command is given as one profile: a file as it is stored, or several merged."""

from __future__ import annotations

import os

from profdata._base import optional, thresholds
from profdata._base.diagnostics import Diagnostic, InFile, ProfileError, Warn, amended, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple, Sequence, TypeVar
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model
from profdata._core.settings import Settings
from profdata._io.contents import profiles_of
from profdata._io.inputs import Input, expand
from profdata._io.names import without_secrets
from profdata._io.streams import read_as_stored
from profdata._labels.block import read_labels
from profdata._labels.model import Labels
from profdata._pipeline.decode import Decoder, recognise, start_check, without_byte_order_mark
from profdata._pipeline.families import CONTAINERS, DEFAULT_FAMILY, FAMILIES, noun_of

if TYPE_CHECKING:
    from profdata._pipeline import fold, merging
else:
    fold = optional.later("profdata._pipeline.fold")
    merging = optional.later("profdata._pipeline.merging")

_Model = TypeVar("_Model", bound=Model)


class ReadOptions(NamedTuple):
    """How to read an operand."""

    family: str | None = None
    """Files of other families are refused."""
    settings: Settings = Settings()
    workers: Workers = ONE_THREAD


class Operand:
    """Anything that `merge` takes as one input: a file, a folder, an archive, a URL or a stream."""

    def __init__(self, given: Input, options: ReadOptions, warn: Warn) -> None:
        self.name = without_secrets(given.name)
        self.content: memoryview | None = None
        """The profile's bytes, if it is a single file."""
        self.workers = options.workers
        self._options = options
        self._warn = warn
        self._merged: Sequence[Model] = ()
        if isinstance(given.loaded, list):
            self._merged = given.loaded
            return
        inputs: Sequence[Input] = expand([given], warn)
        if len(inputs) == 1 and not inputs[0].typed:
            inputs = [_readable_twice(inputs[0])]
            self.content = _only_file(inputs[0], options.family)
        if not inputs:
            raise error("no-inputs", "the folder holds no files", file=self.name)
        if self.content is None:
            folding = fold.FoldOptions(options.family, settings=options.settings)
            how = merging.MergeOptions(folding, options.workers)
            self._merged = merging.merge_inputs(inputs, how, warn)

    @property
    def families(self) -> list[str]:
        """Those that it holds, at least one. A single file is not decoded for this."""
        if self.content is None:
            return [model.family for model in self._merged]
        if not self.content:
            return [self._options.family or DEFAULT_FAMILY]
        with InFile(self.name):
            family, encoding, _ = recognise(self.content, self._options.family)
            if encoding == FAMILIES[family].container:
                return CONTAINERS[encoding].load().families_in(self.content)
        return [family]

    @property
    def labels(self) -> Labels:
        """Its labels, read without decoding the file. A damaged block silently gives none."""
        if not self.content:
            return self._merged[0].labels if self._merged else {}
        body = without_byte_order_mark(self.content)
        with InFile(self.name) as ignore:
            _, encoding, format = recognise(body, self._options.family)
            return read_labels(format.label_place(body, encoding), ignore)

    def read_with(self, record: object) -> None:
        """From now on, decode a single file with this record among the settings."""
        self._options = self._options._replace(settings=self._options.settings.with_record(record))

    def models(self, wanted: Sequence[bytes] | None = None) -> Sequence[Model]:
        """A profile for each family that it holds.

        A single file's records keep their order and their repeats. With `wanted`, a single file
        that has an index may yield only those functions.
        """
        if self.content is None:
            return self._merged
        if not self.content:
            raise error("empty", "empty raw profile file", file=self.name)
        decoder = Decoder(*self._options, is_lone=True)
        return decoder.decode(self.content, self.name, self._warn, wanted)

    def model(self, kind: type[_Model], wanted: Sequence[bytes] | None = None) -> _Model:
        """Its profile of this class. Raises if it has none."""
        return self.model_among(self.models(wanted), kind)

    def model_among(self, models: Sequence[Model], kind: type[_Model]) -> _Model:
        """As `model`, for a caller that has read `models` already."""
        for model in models:
            if isinstance(model, kind):
                return model
        raise self._wrong_family(models[0])

    def model_of_family(self, family: str | None) -> Model:
        """Its profile of this family; for None its first, with a warning if there is another."""
        models = self.models()
        for other in () if family else models[1:]:
            self._warn(left_out(other.family, self.name))
        for model in models:
            if family in (None, model.family):
                return model
        raise self._wrong_family(models[0])

    def _wrong_family(self, found: Model) -> ProfileError:
        start = FAMILIES[self._options.family or DEFAULT_FAMILY].unrecognized
        return error("wrong-family", f"{start}: this is {noun_of(found.family)}", file=self.name)


def left_out(family: str, file: str) -> Diagnostic:
    """The warning of a report that is on another of the file's profiles than this family's."""
    message = f"this also holds {noun_of(family)}, which is left out here"
    return Diagnostic("profile-left-out", message, file=file)


def _readable_twice(given: Input) -> Input:
    """A pipe gives its bytes once, and they may turn out to be an archive to merge."""
    if given.size or given.loaded is not None:
        return given
    return given._replace(loaded=read_as_stored(given.location))


def _only_file(given: Input, family: str | None) -> memoryview | None:
    """None for an archive that does not hold exactly one file."""
    found = None
    for _, content in profiles_of(given, check=start_check(family)):
        if isinstance(content, Diagnostic):
            raise ProfileError(content)
        if found is not None:
            return None
        found = content
    return found


def read_pair(base: Input, test: Input, options: ReadOptions, warn: Warn) -> tuple[Model, Model]:
    """Two profiles to compare. Unless the options name a family, the test must have the base's."""
    base_operand = Operand(base, options, warn)
    test_options = options._replace(family=options.family or base_operand.families[0])
    later: list[Diagnostic] = []

    def read_test() -> tuple[Operand, Sequence[Model]]:
        operand = Operand(test, test_options, later.append)
        return operand, operand.models()

    # Only a plain file is read beside the base. A folder is merged on all threads, and a pipe
    # could keep its thread waiting after the base has failed.
    is_large = len(base_operand.content or b"") >= thresholds.SMALL_FILE_BYTES
    is_beside = is_large and os.path.isfile(test.name)
    test_read = options.workers.start(read_test) if is_beside else read_test
    first = base_operand.model_of_family(options.family)
    try:
        try:
            operand, models = test_read()
        finally:
            for warning in later:
                warn(warning)
        second = operand.model_among(models, type(first))
    except ProfileError as problem:
        fault = problem.diagnostic
        if options.family or fault.code not in ("wrong-family", "unrecognized") or fault.hint:
            raise
        base_name, test_name = without_secrets(base.name), without_secrets(test.name)
        hint = f"{base_name} is {noun_of(first.family)}, so {test_name} must be one too"
        raise ProfileError(amended(fault, hint=hint)) from None
    return first, second
