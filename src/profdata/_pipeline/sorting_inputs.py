"""Sorts the files that `coverage` is given, by their content, into profiles, binaries and lcov."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, ProfileError, error
from profdata._base.hints import Sequence
from profdata._instr.formats.layouts import INDEXED_MAGIC, RAW_MAGICS
from profdata._io.contents import profiles_of
from profdata._io.inputs import Input
from profdata._io.names import STANDARD_STREAM, identity
from profdata._io.packing import COMPRESSED_SUFFIX, packing_of
from profdata._io.spool import Spool
from profdata._io.streams import first_bytes, regular_status
from profdata._objects.opening import is_object
from profdata._pipeline.fold import Advance

# Text may start with comments, such as labels.
_HEAD_SIZE = 16 << 10
_PROFILE_STARTS = (
    INDEXED_MAGIC.to_bytes(8, "little"),
    *(magic.to_bytes(8, order) for magic in RAW_MAGICS for order in ("little", "big")),
)
# A raw header starts with its magic number, its version and some sizes. Addresses come later.
_SAME_IN_ALL_RUNS = 40
_LCOV = optional.pattern(rb"(?:\xef\xbb\xbf)?(?:\s|#.*\n)*+(?:TN|SF):")
# A text profile has no magic number. After its flags come a name, a hash, a size and a count.
_TEXT_PROFILE = optional.pattern(
    rb"(?:\xef\xbb\xbf)?(?:\s|[#:].*\n)*+[^\0\n]+\n(?:(?:\s|#.*\n)*+(?:0x)?[0-9a-f]+[ \t\r]*\n){3}"
)
# A killed test leaves a file that is empty or holds zeros. Only its name says what it was to be.
_PROFILE_NAME = optional.pattern(rf"\.prof(?:raw|data|text)(?:{COMPRESSED_SUFFIX})?\Z")
_PASSED_OVER = "unrecognized"


class SortedInputs:
    """Each list holds plain local files. Those that were packed or remote are in the spool."""

    def __init__(self, inputs: Sequence[Input], spool: Spool, advance: Advance | None) -> None:
        self.profiles: list[Input] = []
        """Also what could not be read at all, with the reason in `loaded`."""
        self.binaries: list[Input] = []
        self.lcov_files: list[Input] = []
        self.others = 0
        """How many files are none of these."""
        self._spool = spool
        self._starts: dict[str, bytes] = {}
        seen: set[object] = set()
        for given in inputs:
            # Folders may overlap, and Cargo gives each program a second name by a hard link.
            status = regular_status(given.location)
            file = identity(given.location, status) if status else given.location
            if file not in seen:
                seen.add(file)
                self._add(given, is_regular=status is not None)
            if advance:
                advance(1, given.size, 0)

    def reading_order(self) -> list[int]:
        """The indexes of `profiles`, with the runs of each program together, which is quickest."""
        alike: dict[object, list[int]] = {}
        for index, given in enumerate(self.profiles):
            start = self._starts.get(given.name)
            alike.setdefault((start, given.size) if start else index, []).append(index)
        return [index for runs in alike.values() for index in runs]

    def _add(self, given: Input, *, is_regular: bool) -> None:
        if given.loaded is None and is_regular and given.name != STANDARD_STREAM:
            try:
                head = first_bytes(given.location, _HEAD_SIZE)
            except ProfileError as problem:
                self.profiles.append(given._replace(loaded=problem.diagnostic))
                return
            if not packing_of(head):
                if (kind := self._list_for(given.name, head)) is None:
                    self.others += 1
                else:
                    kind.append(given)
                return
        self._add_unpacked(given)

    def _add_unpacked(self, given: Input) -> None:
        """Nothing of an archive counts unless it proves whole: a checksum may come at its end."""
        found: list[tuple[list[Input], Input]] = []
        others = 0
        for name, content in profiles_of(given, check=self._refuse_others):
            if not isinstance(content, Diagnostic):
                if (kind := self._list_for(name, bytes(content[:_HEAD_SIZE]))) is not None:
                    path = self._spool.keep(name, content)
                    typed = given.typed if name == given.name else len(given.name)
                    found.append((kind, Input(name, size=len(content), path=path, typed=typed)))
                others += kind is None
            elif content.code == _PASSED_OVER and not _PROFILE_NAME.search(name):
                others += 1
            else:
                found = [] if name == given.name else found
                found.append((self.profiles, Input(name, loaded=content)))
        self.others += others
        for kind, kept in found:
            kind.append(kept)

    def _list_for(self, name: str, head: bytes) -> list[Input] | None:
        if head.startswith(_PROFILE_STARTS):
            self._starts[name] = head[:_SAME_IN_ALL_RUNS]
            return self.profiles
        if is_object(head):
            return self.binaries
        if _LCOV.match(head):
            return self.lcov_files
        return self.profiles if _PROFILE_NAME.search(name) or _TEXT_PROFILE.match(head) else None

    def _refuse_others(self, head: bytes) -> None:
        """A large file of another kind, such as a log, is never loaded."""
        if self._list_for("", head[:_HEAD_SIZE]) is None:
            raise error(_PASSED_OVER, "the file is no profile")
