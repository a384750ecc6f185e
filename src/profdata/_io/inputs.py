"""Turns the paths and URLs that a user gives into the list of files to read."""

from __future__ import annotations

import errno
import os
import stat

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING, Any, Iterable, Iterator, NamedTuple, Sequence
from profdata._io.choice import APPLE_DOUBLE_MAGIC, NameChoice, is_desktop_file
from profdata._io.names import (
    STANDARD_STREAM,
    TEMPORARY_SUFFIX,
    file_error,
    identity,
    is_url,
    is_web_url,
    without_file_scheme,
    without_secrets,
)
from profdata._io.streams import first_bytes
from profdata._native.column import Column

if TYPE_CHECKING:
    from profdata._base.ratio import Ratio
    from profdata._io import remote
else:
    remote = optional.later("profdata._io.remote")

_ROW = 4
_LEADS_NOWHERE = (errno.ENOENT, errno.ELOOP)


class Input(NamedTuple):
    """A file to read, unless `loaded` has it already."""

    name: str
    """For messages. `expand` takes a URL's secrets out of it."""
    weight: int = 1
    size: int = 0
    """0 if it is not known, as for a pipe."""
    loaded: Any = None
    """The file's bytes, a Diagnostic of why it cannot be read, or a profile of the caller's."""
    path: str = ""
    """Where to read it, if `name` does not lead there from the process that does."""
    choice: NameChoice | None = None
    """Chooses among the members, if the file is an archive."""
    typed: int = 0
    """For a file that was found in a folder, how many characters of `name` are the folder's."""
    fraction: Ratio | None = None
    """A weight that is no whole number. `weight` is then 1, and only `Weighing` may fold it."""

    @property
    def location(self) -> str:
        """The path or URL to open."""
        return self.path or self.name

    def with_weight(self, weight: Ratio) -> Input:
        """The same input with a weight that may be a fraction."""
        if weight.denominator == 1:
            return self._replace(weight=weight.numerator)
        return self._replace(fraction=weight)


class PackedInputs(Sequence[Input]):
    """Takes little more memory than the text of the names, so that a million files are cheap.

    All inputs get the same `choice`. It takes no slices.
    """

    def __init__(self, choice: NameChoice | None = None) -> None:
        self._choice = choice
        self._text = bytearray()
        # For each input: where its location starts, its weight, its size and `typed`.
        # The last number is where the text ends.
        self._rows = Column([0])
        self._loaded: dict[int, object] = {}
        self.fractions: dict[int, Ratio] = {}
        """By the numbers of the inputs that have one."""
        self.operand_ends = Column()
        """For each name that the user gave, how many inputs there are up to its last."""

    @property
    def sizes(self) -> Iterable[int]:
        """The size of each input."""
        return self._rows.view()[2::_ROW]

    def add_operand(self, inputs: Iterable[Input], fraction: Ratio | None) -> None:
        """Add the files that one name stands for."""
        first = len(self)
        for name, weight, size, loaded, path, _, typed, _ in inputs:
            if loaded is not None:
                self._loaded[len(self)] = loaded
            self._text += (path or name).encode("utf-8", "surrogatepass")
            self._rows.extend((weight, size, typed, len(self._text)))
        self.operand_ends.append(len(self))
        if fraction:
            self.fractions |= dict.fromkeys(range(first, len(self)), fraction)

    def __len__(self) -> int:
        return len(self._rows) // _ROW

    def __getitem__(self, index: int) -> Input:  # type: ignore[override]
        index += len(self) if index < 0 else 0
        rows, at = self._rows, _ROW * index
        location = self._text[rows[at] : rows[at + _ROW]].decode("utf-8", "surrogatepass")
        name = without_secrets(location) if "://" in location else location
        path = "" if name == location else location
        loaded, fraction = self._loaded.get(index), self.fractions.get(index)
        weight, size, typed = rows[at + 1], rows[at + 2], rows[at + 3]
        return Input(name, weight, size, loaded, path, self._choice, typed, fraction)


def sizes_of(inputs: Sequence[Input]) -> Iterable[int]:
    """The size of each, or 0 if it is not known."""
    return inputs.sizes if isinstance(inputs, PackedInputs) else [each.size for each in inputs]


def total_size(inputs: Sequence[Input]) -> int:
    """The bytes of those inputs whose size is known."""
    return sum(sizes_of(inputs))


def size_of_first(names: Sequence[str]) -> int:
    """For an estimate: the size of the first local file, or of one in that folder; or else 0."""
    try:
        if not os.path.isdir(names[0]):
            return os.stat(names[0]).st_size
        with os.scandir(names[0]) as entries:
            return next(entries).stat().st_size
    except (IndexError, OSError, StopIteration, ValueError):
        return 0


def expand(
    given: Iterable[Input],
    warn: Warn,
    *,
    output: str | None = None,
    choice: NameChoice | None = None,
) -> PackedInputs:
    """A folder stands for the files below it that `choice` takes, except `output`.

    A missing path is fatal. A subfolder that cannot be listed is an input that cannot be read.
    """
    output = output and without_file_scheme(output)
    if output and is_url(output):
        remote.check_output(output)
    listing = _Listing(output, choice, warn)
    inputs = PackedInputs(choice)
    for each in given:
        name = without_file_scheme(each.location)
        if each.loaded is not None or name == STANDARD_STREAM:
            inputs.add_operand([each], each.fraction)
        elif is_url(name):
            inputs.add_operand(listing.remote_files(name, each.weight), each.fraction)
        else:
            inputs.add_operand(listing.local_files(name, each.weight), each.fraction)
    # Without any input, the caller's error says it all.
    for folder in listing.empty_folders if inputs else ():
        warn(Diagnostic("input-skipped", "left out: the folder holds no files", file=folder))
    return inputs


def is_same_file(name: str, other: str) -> bool:
    """Whether two paths or URLs, in any spelling, name one regular file."""
    name, other = without_file_scheme(name), without_file_scheme(other)
    if found := _local_identity(name):
        return found == _local_identity(other)
    return is_url(name) and is_url(other) and remote.is_same(name, other)


def refuse_to_overwrite(inputs: Iterable[str], output: str) -> None:
    """A report must not replace a file that it describes."""
    for name in inputs if output != STANDARD_STREAM else ():
        if is_same_file("/dev/stdin" if name == STANDARD_STREAM else name, output):
            message = "Input file name cannot be the same as the output file name!"
            raise error("bad-option", message, file=without_secrets(name))


def files_at_risk(name: str, output: str) -> list[str]:
    """The name itself or, for a folder that may hold the output, the files below it."""
    name, output = without_file_scheme(name), without_file_scheme(output)
    name = (is_url(name) and remote.local_path(name)) or name
    if is_url(name):
        may_hold = is_url(output) and not is_web_url(name)
    else:
        may_hold = os.path.isdir(name) and bool(_local_identity(output))
    if not may_hold:
        return [name]
    return [each.location for each in expand([Input(name)], lambda _: None)]


def _local_identity(name: str) -> object:
    """None unless the name leads to a regular file of this machine."""
    path = remote.local_path(name) if is_url(name) else name
    return identity(path, os.stat(path)) if path and os.path.isfile(path) else None


class _Listing:
    """Finds the files that each name stands for."""

    def __init__(self, output: str | None, choice: NameChoice | None, warn: Warn) -> None:
        self._output = None if output == STANDARD_STREAM else output
        self._output_identity = self._output and _local_identity(self._output)
        self._choice = choice
        self._warn = warn
        self.empty_folders: list[str] = []
        """Those that the user named, such as that of a shard which wrote no profile."""

    def local_files(self, name: str, weight: int) -> Iterator[Input]:
        try:
            status = os.stat(name)
            if not stat.S_ISDIR(status.st_mode):
                size = status.st_size if stat.S_ISREG(status.st_mode) else 0
                yield Input(name, weight, size, None, "", None, 0, None)
                return
            is_empty = True
            for path, base_name, found in _files_below(name, status):
                is_empty = False
                if isinstance(found, OSError) and found.errno in _LEADS_NOWHERE:
                    self._pass_over_link(path, len(name))
                    continue
                if isinstance(found, OSError):
                    yield from self._unlisted(path, len(name), file_error(found, path).diagnostic)
                    continue
                output = self._output_identity
                is_output = bool(output) and identity(path, found) == output
                if self._takes(path, base_name, len(name), is_output):
                    yield Input(path, weight, found.st_size, None, "", None, len(name), None)
            if is_empty:
                self.empty_folders.append(name)
        except OSError as cause:
            raise file_error(cause, name) from None
        except UnicodeEncodeError:
            raise error("io-error", "no file can have this name", file=name) from None

    def remote_files(self, url: str, weight: int) -> Iterator[Input]:
        if (own_size := remote.size_of(url)) is not None:
            yield Input(url, weight, own_size)
            return
        typed = len(without_secrets(url))
        listed = remote.files_below(url)
        if not listed:
            self.empty_folders.append(without_secrets(url))
        for found, size in listed:
            if isinstance(size, Diagnostic):
                yield from self._unlisted(found, typed, size)
                continue
            is_output = bool(self._output and is_same_file(found, self._output))
            if self._takes(found, found.rpartition("/")[2], typed, is_output):
                yield Input(found, weight, size, None, "", None, typed, None)

    def _pass_over_link(self, path: str, typed: int) -> None:
        """A file that was removed since its folder was listed gives the same error as a link."""
        if os.path.islink(path) and (not self._choice or self._choice.takes(path, typed)):
            self._warn(Diagnostic("input-skipped", "left out: the link leads nowhere", file=path))

    def _unlisted(self, folder: str, typed: int, problem: Diagnostic) -> Iterator[Input]:
        """There is no telling what the folder holds, so only `exclude` can leave it out."""
        if not self._choice or self._choice.takes(without_secrets(folder), typed, is_folder=True):
            yield Input(folder, loaded=problem)

    def _takes(self, location: str, base_name: str, typed: int, is_output: bool) -> bool:
        if is_desktop_file(base_name) or (base_name[:2] == "._" and _is_apple_double(location)):
            return False
        if self._choice and not self._choice.takes(without_secrets(location), typed):
            return False
        if is_output:
            reason = "it is the output of this merge; name it as an input to add to it"
        elif base_name.endswith(TEMPORARY_SUFFIX):
            reason = "it is the unfinished output of a merge"
        else:
            return True
        name = without_secrets(location)
        self._warn(Diagnostic("input-skipped", f"left out: {reason}", file=name))
        return False


def _is_apple_double(location: str) -> bool:
    try:
        return first_bytes(location, len(APPLE_DOUBLE_MAGIC)) == APPLE_DOUBLE_MAGIC
    except ProfileError:
        return False  # Reading it as an input will report this.


def _files_below(
    top: str, status: os.stat_result
) -> Iterator[tuple[str, str, os.stat_result | OSError]]:
    """The path, own name and status of each file, or the error of what cannot be looked at.

    They come in order of name, so that the same record wins a clash on every file system.
    """
    open_folders = [(os.path.join(top, ""), identity(top, status), iter(sorted(os.listdir(top))))]
    while open_folders:
        prefix, _, entries = open_folders[-1]
        for name in entries:
            path = prefix + name
            try:
                status = os.stat(path)
                if stat.S_ISREG(status.st_mode):
                    yield path, name, status
                elif stat.S_ISDIR(status.st_mode):
                    folder = identity(path, status)
                    # A link to a folder above would never end.
                    if all(folder != above for _, above, _ in open_folders):
                        open_folders.append((path + os.sep, folder, iter(sorted(os.listdir(path)))))
                        break
            except OSError as cause:
                yield path, name, cause
        else:
            open_folders.pop()
