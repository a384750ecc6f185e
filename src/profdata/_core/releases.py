"""LLVM releases, and the rule for content that the chosen one cannot hold."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import NamedTuple

Release = float
"""3.8, 3.9, 4, 5 and so on, which compare as numbers do."""

WRITABLE_RELEASES: tuple[Release, ...] = (3.8, 3.9, *range(4, 24))
"""The releases that `--llvm` takes, oldest first."""
NEWEST_RELEASE = WRITABLE_RELEASES[-1]
"""The newest release whose formats are known."""


def parse_release(text: str) -> Release:
    """The release of a version such as `14` or `18.1.8`."""
    parts = text.split(".")
    if all(part.isascii() and part.isdigit() for part in parts):
        name = ".".join(parts[:2]) if parts[0] == "3" else parts[0]
        for release in WRITABLE_RELEASES:
            if name == str(release):
                return release
    raise ValueError(f"'{text}' is not an LLVM release: choose 3.8, 3.9 or 4 to {NEWEST_RELEASE}")


class Releases(NamedTuple):
    """From `first` to `last`, both included."""

    first: Release
    last: Release = NEWEST_RELEASE

    def include(self, release: Release) -> bool:
        """Whether the release is in this range."""
        return self.first <= release <= self.last

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


class Target(NamedTuple):
    """The release that a profile is written for. Without one, the content decides."""

    release: Release | None
    allow_loss: bool
    warn: Warn

    def reaches(self, since: Release) -> bool:
        """Whether the reader has what came with release `since`."""
        return self.release is None or self.release >= since

    def lose(self, feature: str, reason: str) -> None:
        """Raise because `feature` cannot be written. With `--allow-loss`, only warn."""
        if not self.allow_loss:
            raise error(
                "would-lose-data",
                f"cannot write {feature}: {reason}",
                hint="--allow-loss writes the profile without that",
            )
        self.warn(Diagnostic("data-dropped", f"dropped {feature}: {reason}"))

    def keeps(self, feature: str, since: Release) -> bool:
        """Whether the release can hold a feature of the profile. If not, `lose` is called."""
        if not self.reaches(since):
            self.lose(feature, f"that needs LLVM {since}, and the output is for {self.release}")
        return self.reaches(since)
