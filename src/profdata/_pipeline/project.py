"""Makes the report of `profdata coverage` from its inputs, whatever and wherever they are."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, amended, error
from profdata._base.hints import (
    TYPE_CHECKING,
    Callable,
    Collection,
    Iterable,
    Iterator,
    NamedTuple,
    Sequence,
)
from profdata._base.text import counted, to_bytes, to_text
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model
from profdata._core.settings import Settings
from profdata._coverage.binaries import Binaries
from profdata._coverage.join import Join
from profdata._coverage.loading import LoadedObject, load_objects
from profdata._coverage.paths import PathRules
from profdata._coverage.project.assembling import Assembly, Needs
from profdata._coverage.project.model import Report
from profdata._coverage.project.names import MappedNames
from profdata._coverage.project.paths import SourcePaths, default_root, meant_by
from profdata._instr.family import correlator_of_binaries
from profdata._instr.model.profile import InstrModel
from profdata._instr.settings import InstrMerging
from profdata._io.choice import NameChoice
from profdata._io.inputs import Input, expand, is_same_file
from profdata._io.names import STANDARD_STREAM
from profdata._io.spool import Spool
from profdata._io.streams import read_as_stored
from profdata._labels.rules import LabelRules
from profdata._objects.opening import slices_in
from profdata._pipeline.fold import POSITIONS, Advance, FoldOptions, Partial
from profdata._pipeline.left_out import DAMAGED, SkipLimit
from profdata._pipeline.sorting_inputs import SortedInputs
from profdata._pipeline.threads import fold_on_threads

if TYPE_CHECKING:
    from profdata._coverage.project import by_test, changes, lcov
else:
    by_test = optional.later("profdata._coverage.project.by_test")
    changes = optional.later("profdata._coverage.project.changes")
    lcov = optional.later("profdata._coverage.project.lcov")

Watch = Callable[[Iterable[Input]], AbstractContextManager[Advance | None]]
"""Surrounds a step that goes through these inputs, to show its progress."""

_Slices = dict[str | None, list[LoadedObject]]
"""The objects of one file, by their architecture."""

_BUILD_HINT = "build with -fprofile-instr-generate -fcoverage-mapping, or -C instrument-coverage"
_RUN_HINT = "run the tests with LLVM_PROFILE_FILE=FOLDER/%p.profraw, and give that folder too"


class ProjectOptions(NamedTuple):
    """The fields are the options of `profdata coverage`, unless they say otherwise."""

    root: str | None = None
    map_path: Sequence[tuple[str, str]] = ()
    sources: Sequence[str] = ()
    omit: Sequence[str] = ()
    changed: str | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    labels: LabelRules = LabelRules()
    failure_mode: str = "all"
    max_skipped: SkipLimit | None = None
    test_naming: str | None = None
    """`--test-name`, if the report is to know which tests ran each line."""
    tests_only_of: str | None = None
    """The only source, as a user names it, whose tests are wanted."""
    lcov_output: str | None = None
    """Where this report's lcov goes. What an earlier report left there is no input."""
    configured: Collection[str] = ()
    """The names of the options that come from `profdata.toml`."""
    needs: Needs = Needs()
    workers: Workers = ONE_THREAD


def make_report(
    names: Sequence[str],
    options: ProjectOptions,
    warn: Warn,
    say: Callable[[str], None] = lambda line: None,
    watch: Watch = lambda inputs: nullcontext(),
) -> Report:
    """`say` gets one line on what was found."""
    if not names:
        raise error("no-inputs", "no input files specified. See profdata coverage -help")
    root = options.root or default_root()
    if not os.path.isdir(root):
        raise error("io-error", "the root is not a folder", file=root)
    paths = SourcePaths(root, options.map_path, options.sources, options.omit)
    changed = None if options.changed is None else changes.read_changes(options.changed, paths.root)
    with Spool() as spool:
        report = _Reading(names, options, paths, spool, warn, watch).report(say)
    # The shards that wrote the lcov files have most likely applied the same configuration.
    has_shards = any(file.is_from_lcov for file in report.files)
    paths.warn_of_likely_mistakes(warn, options.configured if has_shards else ())
    if not report.files:
        raise _no_sources(paths)
    if changed is None:
        return report
    return report._replace(changed=changes.changed_lines(changed, report.files, paths))


def _no_sources(paths: SourcePaths) -> ProfileError:
    message = f"no source with coverage is left under the root, {paths.root}"
    if paths.outside:
        message += (
            f"; {counted(len(paths.outside), 'source')} outside it, such as {min(paths.outside)}"
        )
    return error("no-sources", message, hint="see --root, --map-path, --sources and --omit")


def _load_binary(given: Input) -> _Slices | ProfileError:
    """An error is returned, so that the binaries after a damaged one are loaded too."""
    try:
        return {arch: list(load_objects(objects)) for arch, objects in slices_in(given.location)}
    except ProfileError as problem:
        return problem


class _Reading:
    """Binaries come first, since each profile goes to its build as soon as it is decoded."""

    def __init__(
        self,
        names: Sequence[str],
        options: ProjectOptions,
        paths: SourcePaths,
        spool: Spool,
        warn: Warn,
        watch: Watch,
    ) -> None:
        self._options, self._paths, self._warn, self._watch = options, paths, warn, watch
        has_choice = options.include or options.exclude
        self._choice = NameChoice(options.include, options.exclude) if has_choice else None
        listed = expand(map(Input, names), warn, choice=self._choice)
        inputs = [each for each in listed if not self._is_old_output(each)]
        with watch(inputs) as advance:
            self._found = SortedInputs(inputs, spool, advance)
        self._assembly = Assembly(paths, options.needs)
        self._binaries = Binaries(PathRules(remap=self._assembly.path_for_engine), options.workers)
        self._names = MappedNames(self._binaries.mappings.names)
        self._binaries.side_job = self._side_job
        self._correlated: list[str] = []
        self._lcov_names: list[str] = []

    def _side_job(self, size: int, goes_on: Callable[[], bool]) -> Callable[[], None] | None:
        """Names come first, because demangling holds the GIL when it is done later."""
        names = self._options.needs.function_names and self._names.preparation(size, goes_on)
        return names or self._assembly.sources.preparation(goes_on)

    def _is_old_output(self, given: Input) -> bool:
        output = self._options.lcov_output
        if not output or output == STANDARD_STREAM or not given.typed:
            return False
        has_its_name = given.name.endswith(os.path.basename(output))
        return has_its_name and is_same_file(given.location, output)

    def report(self, say: Callable[[str], None]) -> Report:
        """Call it once."""
        notes: list[Diagnostic] = []
        with self._watch([*self._found.binaries, *self._found.lcov_files]) as advance:
            loaded = self._options.workers.map_one_ahead(_load_binary, self._found.binaries)
            self._read_each(
                self._found.binaries, lambda each: self._add_binary(each, next(loaded)), advance
            )
            self._read_each(
                self._found.lcov_files, lambda each: self._read_lcov(each, notes.append), advance
            )
        join = Join(self._binaries)
        settings = Settings(InstrMerging(correlator_of_binaries(self._correlated, notes.append)))
        fold = FoldOptions("instr", self._options.failure_mode, self._options.labels, settings)
        unmatched: list[str] = []
        add = join.add if self._binaries.each else lambda names, *_: unmatched.extend(names)
        total = self._fold(fold._replace(takes_sums=True), add)
        profiles = total.inputs - sum(each.count for each in total.left_out.by_reason.values())
        say(self._summary(profiles))
        for note in notes:
            self._warn(note)
        self._report_left_out(total)
        if not (self._binaries.each or self._lcov_names):
            message = "found no binary with a coverage mapping, and no lcov file"
            raise error("no-mapping", message, hint=_BUILD_HINT)
        if not (profiles or self._lcov_names):
            raise error("no-profiles", "found no profile with counts", hint=_RUN_HINT)

        with self._options.workers.meanwhile(self._assembly.sources.preparation):
            mappings = join.finish(self._warn, as_llvm_cov=False)
        for warning in self._strays(join, unmatched):
            self._warn(warning)
        tests_by_file = {}
        if (naming := self._options.test_naming) and self._binaries.each:
            tests = by_test.TestLines(
                join, self._tested(self._assembly.wanted_of(mappings)), naming
            )
            self._fold(fold, lambda names, model, _: tests.add(names[0], model))
            tests_by_file = tests.by_file
        return self._assembly.finish(
            mappings, self._names.readable, tests_by_file, self._options.workers, self._warn
        )

    def _read_each(
        self, inputs: Sequence[Input], read: Callable[[Input], None], advance: Advance | None
    ) -> None:
        """A damaged file is an error if the user named it, and else is counted as left out."""
        for given in inputs:
            try:
                read(given)
            except ProfileError as problem:
                diagnostic = problem.diagnostic
                file = (diagnostic.file or given.name).replace(given.location, given.name)
                diagnostic = amended(diagnostic, file=file)
                if not given.typed:
                    raise ProfileError(diagnostic) from None
                self._found.profiles.append(Input(given.name, loaded=diagnostic))
            if advance:
                advance(1, given.size, 0)

    def _add_binary(self, given: Input, slices: _Slices | ProfileError) -> None:
        if isinstance(slices, ProfileError):
            raise slices
        before = len(self._binaries.each)
        for arch, objects in slices.items():
            self._binaries.add(
                given.name if len(slices) == 1 else f"{given.name} ({arch})", objects
            )
        added = self._binaries.each[before:]
        self._found.others += not added
        if any(binary.is_correlated for binary in added):
            self._correlated.append(given.location)

    def _read_lcov(self, given: Input, warn: Warn) -> None:
        naming = self._options.test_naming
        test = by_test.test_of_file(given.name, naming) if naming else None
        # A file that turns out to be damaged adds nothing.
        records = list(lcov.read_lcov(read_as_stored(given.location), given.name, test, warn))
        self._assembly.add_records(records)
        self._lcov_names.append(given.name)

    def _fold(
        self, fold: FoldOptions, add: Callable[[Sequence[str], InstrModel, int], None]
    ) -> Partial:
        def take(names: Sequence[str], model: Model, weight: int) -> None:
            if isinstance(model, InstrModel):
                add(names, model, weight)

        order = self._found.reading_order()
        profiles = [self._found.profiles[index] for index in order]
        with self._watch(profiles) as advance:
            return fold_on_threads(
                profiles, fold._replace(take=take), self._options.workers, advance, order
            )

    def _summary(self, profiles: int) -> str:
        binaries = len(self._binaries.each)
        parts = [
            counted(profiles, "profile"),
            f"{binaries:,} {'binary' if binaries == 1 else 'binaries'} with mappings",
            counted(len(self._lcov_names), "lcov file"),
        ]
        others = f"; passed over {counted(self._found.others, 'other file')}"
        return f"found {parts[0]}, {parts[1]} and {parts[2]}{others if self._found.others else ''}"

    def _report_left_out(self, total: Partial) -> None:
        """Name what was left out, and raise if the options do not allow that much."""
        for _, warning in sorted(total.warnings, key=lambda placed: placed[0]):
            self._warn(warning)
        for warning in self._choice.warnings() if self._choice else ():
            self._warn(warning)
        inputs = total.inputs + len(self._lcov_names)
        damaged = total.left_out.by_reason[DAMAGED].count
        if damaged and self._options.failure_mode == "any":
            message = f"{damaged:,} of {counted(inputs, 'input')} could not be read"
            raise error("bad-inputs", message, hint="--failure-mode=all goes on without them")
        total.left_out.report(
            inputs,
            self._choice.left_out if self._choice else (),
            self._options.max_skipped,
            lambda position: self._found.profiles[position // POSITIONS].name,
            self._warn,
        )

    def _strays(self, join: Join, unmatched: list[str]) -> Iterator[Diagnostic]:
        for name in sorted(unmatched) + join.unmatched_profiles:
            hint = "give the binary that wrote it too"
            yield Diagnostic(
                "profile-unmatched", "the profile matches no binary", file=name, hint=hint
            )
        # An object file cannot run. If its code never did, the program that has it is named.
        linked = {binary.name for binary in self._binaries.each if binary.is_linked}
        for name in join.binaries_that_never_ran():
            if name in linked or not linked:
                hint = "its code counts as not covered; --exclude leaves a stale binary out"
                yield Diagnostic("binary-never-ran", "the binary never ran", file=name, hint=hint)

    def _tested(self, wanted: set[bytes]) -> set[bytes]:
        only = self._options.tests_only_of
        if only is None:
            return wanted
        return set(map(to_bytes, meant_by(only, set(map(to_text, wanted)), self._paths.root)))
