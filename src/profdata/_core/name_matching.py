"""The one rule by which a name or a filter that a user gives finds functions.

It is tried on the names as they are stored. Only if it finds none there, it is tried on the other
ways in which a person would write them.
"""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import Callable, Iterable
from profdata._core.demangle import demangle

# A static function's name starts with its file and `;`, or `:` before LLVM 18. The name of an
# Objective-C method has colons of its own.
_BARE = rb"(?s)(?:[-+]\[.*\]|[^;:]*)\Z"
# Clang's -funique-internal-linkage-names and ThinLTO add these to static functions.
_STATIC_SUFFIX = rb"\.(?:__uniq|llvm)\.\d+"
_RUST_HASH = rb"::h[0-9a-f]{16}\Z"
_FRAME = rb"(?:^\[?|(?<= @ ))([^\s:\[\]]+)"


def matching(names: Iterable[bytes], matches: Callable[[bytes], bool]) -> set[bytes]:
    """The names that match as they are stored, or if none does, those that match otherwise."""
    distinct = set(names)
    return set(filter(matches, distinct)) or matching_otherwise(distinct, matches)


def matching_otherwise(names: Iterable[bytes], matches: Callable[[bytes], bool]) -> set[bytes]:
    """The second half of `matching`, for a caller that has searched the stored names in vain."""
    return {name for name in names if any(map(matches, _other_spellings(name)))}


def by_other_spelling(names: Iterable[bytes]) -> dict[bytes, list[bytes]]:
    """What `matching_otherwise` finds for each whole name, for a caller that will ask often."""
    meant: dict[bytes, list[bytes]] = {}
    for name in sorted(set(names)):
        for spelling in _other_spellings(name):
            meant.setdefault(spelling, []).append(name)
    return meant


def _other_spellings(name: bytes) -> set[bytes]:
    """For `a.cc;_ZN1n1fEi`: `a.cc;n::f(int)`, `_ZN1n1fEi`, `n::f(int)` and `n::f`."""
    re = optional.re
    if b" @ " in name:
        return {re.sub(_FRAME, lambda frame: frame[0].replace(frame[1], demangle(frame[1])), name)}
    found = re.search(_BARE, name)
    bare = re.sub(_STATIC_SUFFIX, b"", found[0] if found else name)
    plain = demangle(bare)
    return {demangle(name), bare, plain, _without_parameters(re.sub(_RUST_HASH, b"", plain))}


def _without_parameters(plain: bytes) -> bytes:
    """Cut before the parenthesis that the last one closes, and so drop a final `const` too."""
    depth = 0
    for at in range(plain.rfind(b")"), -1, -1):
        depth += {ord(")"): 1, ord("("): -1}.get(plain[at], 0)
        if not depth:
            return plain if b"::" in plain[plain.rfind(b")") :] else plain[:at]
    return plain
