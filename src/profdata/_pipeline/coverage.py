"""Feeds binaries and profiles to the coverage engine. It reads the profiles as a merge does."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Iterable, Iterator, NamedTuple, Sequence
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model
from profdata._core.settings import Settings
from profdata._coverage import errors
from profdata._coverage.binaries import Binaries
from profdata._coverage.join import Join
from profdata._coverage.loading import LoadedObject, load_objects
from profdata._coverage.paths import PathRules
from profdata._instr.family import correlator_of_binaries
from profdata._instr.model.profile import InstrModel
from profdata._instr.settings import InstrMerging
from profdata._io.inputs import Input
from profdata._objects.finding import BinaryFinder
from profdata._objects.opening import objects_in
from profdata._pipeline.fold import Advance, FoldOptions, finish
from profdata._pipeline.threads import fold_on_threads


class GivenObject(NamedTuple):
    """A binary, and which of its architectures to read."""

    path: str
    arch: str | None = None


class CoverageOptions(NamedTuple):
    """How the inputs of a report are read."""

    rules: PathRules = PathRules()
    workers: Workers = ONE_THREAD
    failure_mode: str = "any"
    finder: BinaryFinder = BinaryFinder()
    """Where to look for the binaries that profiles name by build ID and that were not given."""
    check_binary_ids: bool = False


def join_inputs(
    objects: Sequence[GivenObject], profiles: Sequence[Input], options: CoverageOptions, warn: Warn
) -> Join:
    """The objects' mappings, with all the profiles added."""
    binaries = Binaries(options.rules, options.workers)
    _add_objects(binaries, objects, options.workers)
    if options.finder.searches or options.check_binary_ids:
        arch = objects[0].arch if len({each.arch for each in objects}) == 1 else None
        named = _named_binaries(binaries, profiles, options)
        _add_objects(binaries, [GivenObject(path, arch) for path in named], options.workers)
    for name in binaries.nameless:
        warn(errors.no_names(name))
    if not binaries.each:
        raise errors.no_coverage_data([each.path for each in objects])
    join = Join(binaries)
    if profiles:
        fold = _fold_options(binaries, options, warn)
        add_profiles(join, profiles, fold, options.workers, warn)
    return join


def add_profiles(
    join: Join,
    profiles: Sequence[Input],
    options: FoldOptions,
    workers: Workers,
    warn: Warn,
    advance: Advance | None = None,
) -> None:
    """Each profile goes to the join as soon as it, and the runs that repeat it, are decoded."""

    def take(names: Sequence[str], model: Model, weight: int) -> None:
        if isinstance(model, InstrModel):
            join.add(names, model, weight)

    options = options._replace(take=take, takes_sums=True)
    finish(fold_on_threads(profiles, options, workers, advance), profiles, options, warn)


def _add_objects(binaries: Binaries, objects: Iterable[GivenObject], workers: Workers) -> None:
    def load(given: GivenObject) -> list[LoadedObject]:
        return list(load_objects(objects_in(*given)))

    distinct = list(dict.fromkeys(objects))
    for given, members in zip(distinct, workers.map_one_ahead(load, distinct), strict=True):
        binaries.add(given.path, members)


def _fold_options(binaries: Binaries, options: CoverageOptions, warn: Warn) -> FoldOptions:
    """A binary built with `-profile-correlate=binary` holds the records that its profiles lack."""
    paths = [binary.name for binary in binaries.each if binary.is_correlated]
    correlator = correlator_of_binaries(paths, warn)
    return FoldOptions("instr", options.failure_mode, settings=Settings(InstrMerging(correlator)))


def _named_binaries(
    binaries: Binaries, profiles: Sequence[Input], options: CoverageOptions
) -> Iterator[str]:
    """All builds must be known before any profile is added, so this reads the profiles once more.

    What is wrong with them is reported by the reading that counts.
    """
    named_by: dict[bytes, str] = {}

    def take(names: Sequence[str], model: Model, weight: int) -> None:
        [name] = names
        for build_id in model.binary_ids:
            named_by[build_id] = min(name, named_by.get(build_id, name))

    ignored: list[Diagnostic] = []
    fold = _fold_options(binaries, options, ignored.append)._replace(take=take)
    if any(each.name == "-" for each in profiles):
        raise error("bad-option", "build IDs cannot be looked up for a profile on standard input")
    fold_on_threads(profiles, fold, options.workers)
    for build_id in sorted(named_by.keys() - {binary.build_id for binary in binaries.each}):
        if path := options.finder.find(build_id):
            yield path
        elif options.check_binary_ids:
            message = f"Missing binary ID: {build_id.hex()}"
            hint = options.finder.explain_miss(build_id)
            raise error("binary-missing", message, file=named_by[build_id], hint=hint)
