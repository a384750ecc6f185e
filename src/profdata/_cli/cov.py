"""What the commands under `profdata cov` share: their inputs, their files and their style."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, error
from profdata._base.hints import TYPE_CHECKING, Callable, Iterable, NamedTuple, Sequence
from profdata._base.text import to_bytes
from profdata._base.workers import Workers
from profdata._cli.console import Console
from profdata._cli.options.cov import CovArguments, FilterArguments
from profdata._coverage.llvm_cov.sources import Sources
from profdata._coverage.llvm_cov.style import Style
from profdata._coverage.llvm_cov.table import TableOptions
from profdata._coverage.paths import PathRules
from profdata._coverage.views import Coverage
from profdata._io.inputs import Input, expand
from profdata._io.names import STANDARD_STREAM
from profdata._io.output import Output, is_terminal
from profdata._objects.finding import BinaryFinder
from profdata._pipeline.coverage import CoverageOptions, GivenObject, join_inputs

if TYPE_CHECKING:
    from profdata._core import posix_regex
else:
    posix_regex = optional.later("profdata._core.posix_regex")


class Subject(NamedTuple):
    """What a command reports on."""

    coverage: Coverage
    paths: Sequence[bytes]
    """The files that were asked for; all if no sources were given."""
    sources: Sources
    workers: Workers


def load(arguments: CovArguments, console: Console) -> Subject:
    """Read the binaries and the profiles, and choose the files."""
    console.warn_of_idle_options(arguments)
    ignored = [
        regex_test("ignore-filename-regex", each) for each in arguments.ignore_filename_regex
    ]
    workers = Workers(arguments.num_threads)
    options = CoverageOptions(
        PathRules(to_bytes(arguments.compilation_dir or "")),
        workers,
        arguments.failure_mode,
        BinaryFinder((), arguments.debug_file_directory, debuginfod=arguments.debuginfod),
        arguments.check_binary_ids,
    )
    objects = _objects(arguments)
    join = join_inputs(objects, _profiles(arguments, console), options, console.warn)
    coverage = join.finish(console.warn)
    for binary, function, cause in join.mismatched if arguments.dump else ():
        console.say(f"hash-mismatch: {binary}: {function}: {cause}")
    sources = Sources(arguments.path_equivalence)
    paths = coverage.paths
    if words := source_words(arguments):
        paths = sources.named(words, paths, console.warn)
        if not paths:
            message = "no binary has coverage of the given sources"
            hint = "name them as the compiler recorded them, or use -path-equivalence=FROM,TO"
            console.warn(Diagnostic("source-missing", message, hint=hint))
    paths = [path for path in paths if not any(matches(path) for matches in ignored)]
    return Subject(coverage, paths, sources, workers)


def source_words(arguments: CovArguments) -> list[str]:
    """The first bare word is an object, even beside `-object`. The others are sources."""
    return [*arguments.files[1:], *arguments.sources]


def _objects(arguments: CovArguments) -> list[GivenObject]:
    paths = [path for path in (*arguments.files[:1], *arguments.object) if path]
    if not (paths or arguments.debug_file_directory or arguments.debuginfod):
        raise error("no-inputs", "No filenames specified!")
    architectures: Sequence[str | None] = arguments.arch or [None]
    if len(architectures) == 1:
        return [GivenObject(path, architectures[0]) for path in paths]
    if len(architectures) != len(paths):
        raise error("bad-option", "number of architectures doesn't match the number of objects")
    return list(map(GivenObject, paths, architectures))


def _profiles(arguments: CovArguments, console: Console) -> Sequence[Input]:
    if bool(arguments.instr_profile) == arguments.empty_profile:
        message = "exactly one of -instr-profile and -empty-profile must be specified"
        raise error("bad-option", message)
    profiles = expand(map(Input, arguments.instr_profile), console.warn)
    if arguments.instr_profile and not profiles:
        raise error("no-inputs", "there is no profile in it", file=arguments.instr_profile[0])
    return profiles


def regex_test(option: str, pattern: str) -> Callable[[bytes], object]:
    """The test of a name against an option's regular expression. An empty one matches nothing."""
    try:
        return posix_regex.compile_posix(to_bytes(pattern)).search if pattern else lambda _: False
    except ValueError as cause:
        raise error("bad-option", f"invalid regex for -{option}: '{pattern}': {cause}") from None


def warn_of_idle_filters(arguments: FilterArguments, console: Console) -> None:
    """`report` and `export` take the filters of `show`, as llvm-cov's do, and do not apply them."""
    for option in dict.fromkeys(arguments.given):
        if option in FilterArguments.options:
            console.warn_of_idle(option.name, "except in show")


def was_given(arguments: CovArguments, name: str) -> bool:
    """Whether the command line has the option, even if only with its default value."""
    return any(option.name == name for option in arguments.given)


def text_style(arguments: CovArguments, *, to_files: bool = False) -> Style:
    """Colours are for a terminal, unless the user says otherwise."""
    terminal = not to_files and is_terminal(STANDARD_STREAM)
    if was_given(arguments, "use-color"):
        return Style(arguments.use_color, terminal)
    wants_none = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return Style(terminal and not wants_none, terminal)


def table_options(arguments: CovArguments, style: Style) -> TableOptions:
    """The columns that the options ask for. Functions and lines are always among them."""
    shown = {
        "regions": arguments.show_region_summary,
        "functions": True,
        "instantiations": arguments.show_instantiation_summary,
        "lines": True,
        "branches": arguments.show_branch_summary,
        "mcdc": arguments.show_mcdc_summary,
    }
    return TableOptions(frozenset(field for field in shown if shown[field]), style)


def print_pieces(pieces: Iterable[bytes | memoryview]) -> None:
    """Each is written when it is ready."""
    with Output(STANDARD_STREAM) as output:
        for piece in pieces:
            output.write(piece)
