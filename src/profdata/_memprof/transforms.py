"""The changes that `merge` can make to a merged memory profile, in their order."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, amended, error
from profdata._base.hints import Callable, Collection, Iterable, Mapping, NamedTuple
from profdata._base.text import counted, to_bytes
from profdata._core.family import Model
from profdata._core.filtering import NameFilter, NamePattern
from profdata._memprof.model.names import guid_of, spelled_guid
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.ops.merge import with_functions
from profdata._memprof.ops.naming import renamed, titles_of


class MemoryTransforms(NamedTuple):
    """The fields are in the order of the changes."""

    new_names: Mapping[bytes, bytes] = {}
    names: NameFilter = NameFilter()
    find_names: Callable[[Collection[int]], Iterable[bytes]] = lambda guids: ()
    """Is asked for the names that the filter needs and the profile lacks."""

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, MemoryModel):
            return model
        changed = renamed(model, self.new_names) if self.new_names else model
        if self.new_names and changed is model:
            warn(Diagnostic("no-match", "the remapping file renames nothing in the memory profile"))
        return self._filtered(changed, warn) if self.names.is_set else changed

    def _filtered(self, model: MemoryModel, warn: Warn) -> MemoryModel:
        """Only records are dropped. The stacks of the others keep all their frames."""
        patterns = [pattern for pattern in (self.names.keep, self.names.drop) if pattern]
        found = self.find_names(_unnamed(titles_of(model)))
        titles = titles_of(model, [*found, *map(_as_whole_name, patterns)])
        for pattern in patterns:
            _require_names(pattern, titles)
        passing = self.names.passing(
            list(titles.values()),
            lambda warning: warn(
                amended(warning, message=f"{warning.message} of the memory profile")
            ),
        )
        kept = [guid for guid, title in titles.items() if title in passing]
        self.names.on_filtered(len(titles) - len(kept), len(titles))
        return with_functions(model, kept)


def _unnamed(titles: Mapping[int, bytes]) -> list[int]:
    return [guid for guid, title in titles.items() if title == spelled_guid(guid)]


def _as_whole_name(pattern: NamePattern) -> bytes:
    return to_bytes(pattern.text.removeprefix("^").removesuffix("$"))


def _require_names(pattern: NamePattern, titles: Mapping[int, bytes]) -> None:
    """Only a whole name or a GUID can be looked for among functions without names."""
    unnamed, whole = _unnamed(titles), _as_whole_name(pattern)
    if unnamed and guid_of(whole) not in titles and not whole.startswith(b"0x"):
        message = (
            f"'{pattern.text}' cannot be matched: the memory profile knows "
            f"{counted(len(unnamed), 'function')} only by the hash of the name"
        )
        hint = "give one whole name, or name the program with --profiled-binary"
        raise error("hashed-names", message, hint=hint)
