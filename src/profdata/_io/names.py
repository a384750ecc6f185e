"""What a name that a user gives stands for: a standard stream, a URL or a local path."""

from __future__ import annotations

import errno
import os

from profdata._base import optional
from profdata._base.diagnostics import ProfileError, error

WINDOWS = os.name == "nt"
"""Read as `names.WINDOWS` at each use, so that tests on any system can follow Windows's rules."""

STANDARD_STREAM = "-"
"""Standard input as an input, and standard output as the output."""

TEMPORARY_SUFFIX = ".profdata-tmp"
"""Ends the name of an output that is still being written."""

_HIDDEN = "***"
_MOST_LINKS = 40


def file_error(cause: OSError, name: str) -> ProfileError:
    """The system's refusal, as the error that names the file."""
    # Windows has several texts for a missing file, and scripts look for the one that LLVM prints.
    text = os.strerror(errno.ENOENT) if cause.errno == errno.ENOENT else cause.strerror
    return error("io-error", text or str(cause), file=without_secrets(name))


def is_url(name: str) -> bool:
    """Whether it starts with `SCHEME://`. A single letter is a drive, as in `C://runs`."""
    scheme, found, _ = name.partition("://")
    return bool(found) and len(scheme) > 1 and scheme.isalnum()


def is_web_url(name: str) -> bool:
    """Whether it is an HTTP URL, which is never a folder and is sent exactly as it was given."""
    return name[:8].lower().startswith(("http://", "https://"))


def without_file_scheme(name: str) -> str:
    """The local path of a `file://` URL. Any other name comes back as it is."""
    if name[:7].lower() != "file://":
        return name
    path = optional.urllib_parse.unquote(name[7:], errors="surrogateescape")
    if path.lower().startswith("localhost/"):
        path = path[len("localhost") :]
    if not WINDOWS:
        return path
    if path.lstrip("/")[1:2] == ":":
        return path.lstrip("/")
    return path if path.startswith("/") else f"//{path}"


def without_secrets(url: str) -> str:
    """The name for messages: without a URL's password, or the query that may hold its token."""
    if not is_url(url):
        return url
    outer, _, inner = url.partition("::")
    if is_url(inner) and not is_web_url(url):
        return f"{without_secrets(outer)}::{without_secrets(inner)}"
    scheme, _, rest = url.partition("://")
    authority = rest.partition("/")[0].partition("?")[0]
    user, colon, port = authority.partition(":")
    if "@" in authority:
        user, colon, _ = authority.rpartition("@")[0].partition(":")
        # Web services take a token in the place of the user. Azure has its container there.
        shown = f"{user}:{_HIDDEN}" if colon else user
        rest = (_HIDDEN if is_web_url(url) else shown) + rest[authority.rindex("@") :]
    elif colon and "@" in rest and not (port.isdigit() or user.startswith("[")):
        # The password holds a `/` or a `?` that should have been escaped.
        rest = _HIDDEN + rest[rest.rindex("@") :]
    path, mark, query = rest.partition("?")
    if mark and (is_web_url(url) or "=" in query):
        rest = f"{path}?{_HIDDEN}"
    return f"{scheme}://{rest}"


def without_secret_words(text: str) -> str:
    """A text, such as another library's message, with `without_secrets` applied to its URLs."""
    if "://" not in text:
        return text
    return optional.re.sub(
        r"[a-zA-Z][a-zA-Z0-9]+://\S*?(?=['\":,)]*(?:\s|$))",
        lambda url: without_secrets(url[0]),
        text,
    )


def identity(path: str, status: os.stat_result) -> object:
    """Equal for two names of one file. Some file systems of Windows give all files inode 0."""
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def behind_links(path: str) -> str:
    """Follow the symbolic links at the end of the path, but not into an open descriptor.

    `os.path.realpath` would also rewrite the folders, and so leave `/proc/PID/root`.
    """
    for _ in range(_MOST_LINKS):
        if not os.path.islink(path) or is_descriptor(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return path


def is_descriptor(path: str) -> bool:
    """Whether the path itself names an open descriptor of some process, as `/dev/fd/3` does."""
    folder, number = os.path.split(path)
    if not number.isdigit():
        return False
    folder = os.path.realpath(folder)
    return folder == "/dev/fd" or (folder.startswith("/proc/") and folder.endswith("/fd"))


def own_descriptor(path: str) -> int | None:
    """The number of this process's descriptor that the path leads to, as `/dev/stdin` does."""
    folder, number = os.path.split(path := behind_links(path))
    is_own = is_descriptor(path) and os.path.realpath(folder) == os.path.realpath("/dev/fd")
    return int(number) if is_own else None


def with_wildcards_expanded(name: str) -> list[str]:
    """The shells of Windows leave `*` and `?` to the program. A name that matches nothing stays."""
    drive, rest = os.path.splitdrive(name)
    if not WINDOWS or is_url(name) or not ("*" in rest or "?" in rest):
        return [name]
    pattern = drive + rest.replace("[", "[[]")
    return sorted(optional.glob.glob(pattern, include_hidden=True)) or [name]
