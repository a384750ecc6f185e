"""Lists, reads and writes URLs through fsspec, which finds its own credentials."""

from __future__ import annotations

import errno
import io
import os

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, ProfileError, error
from profdata._base.hints import Any, Iterator
from profdata._base.optional import import_extra
from profdata._io.names import is_url, is_web_url, without_secret_words, without_secrets

# These schemes read from another file, which follows `::`.
_WRAPPING_SCHEMES = ("zip", "tar", "libarchive")
_DOWNLOAD_BUFFER_SIZE = 256 << 10
_SILENT_SECONDS = 300
_PUNCTUATION = "!#$%&'()*+,/:;=?@[\\]^`{|}"


class _Located:
    """Gives a URL's file system and its path there, and turns their exceptions into ours.

    The original exception is not chained, because its text may hold the URL's secrets.
    """

    def __init__(self, url: str) -> None:
        self._url = url

    def __enter__(self) -> tuple[Any, str]:
        purpose = f"the URL {without_secrets(self._url)}"
        fsspec = import_extra("fsspec", extra="remote", purpose=purpose)
        try:
            return _system_and_path(fsspec, self._url)
        except ProfileError:
            raise
        except Exception as cause:
            raise _failure(cause, self._url) from None

    def __exit__(self, kind: object, cause: BaseException | None, traceback: object) -> None:
        if isinstance(cause, Exception) and not isinstance(cause, MemoryError | ProfileError):
            raise _failure(cause, self._url) from None


def _system_and_path(fsspec: Any, url: str) -> tuple[Any, str]:
    scheme = url.partition("://")[0].lower()
    if is_web_url(url):
        # aiohttp would rewrite the escapes of a URL and of its redirects, and so void a signature.
        configured = fsspec.config.conf.get(scheme, {}).get("client_kwargs", {})
        # It would also limit the time of a whole download, however large.
        aiohttp = import_extra("aiohttp", extra="remote", purpose="an HTTP URL")
        timeout = aiohttp.ClientTimeout(sock_connect=30, sock_read=_SILENT_SECONDS)
        client = {"requote_redirect_url": False, "timeout": timeout, **configured}
        system = fsspec.filesystem(scheme, encoded=True, client_kwargs=client)
        return system, optional.urllib_parse.quote(url, _PUNCTUATION, errors="surrogateescape")
    if scheme in _WRAPPING_SCHEMES or is_url(url.partition("::")[2]):
        system, path = fsspec.core.url_to_fs(url)
        return system, path
    # `url_to_fs` would take any `::` for a chain of URLs, and Rust's test names hold them.
    kind = fsspec.get_filesystem_class(scheme)
    return kind(**kind._get_kwargs_from_urls(url)), kind._strip_protocol(url)


def _failure(cause: BaseException, url: str) -> ProfileError:
    name = without_secrets(url)
    if isinstance(cause, ImportError):
        message = f"a package is missing for this kind of URL: {cause}"
        return error("missing-extra", message, file=name)
    # Over HTTP every failure is "not found", and the true one is behind it.
    if is_web_url(url) and isinstance(cause, FileNotFoundError) and cause.__cause__:
        cause = cause.__cause__
    status = getattr(cause, "status", None)
    if isinstance(cause, FileNotFoundError) or status == 404:
        reason = os.strerror(errno.ENOENT)
    elif status:
        reason = f"the server answered {status} {getattr(cause, 'message', '')}"
    else:
        reason = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
    return error("io-error", without_secret_words(reason.replace(url, name)), file=name)


def size_of(url: str) -> int | None:
    """0 if the server does not tell, and None for a folder.

    A bucket may hold both an object `run` and objects below `run/`. A final slash means the folder.
    """
    with _Located(url) as (system, path):
        # A file system lives as long as the process, and would answer from an earlier listing.
        system.invalidate_cache()
        facts = system.info(path)
        if facts["type"] == "directory" or (url.endswith("/") and not is_web_url(url)):
            return None
        return int(facts["size"] or 0)


def files_below(url: str) -> list[tuple[str, int | Diagnostic]]:
    """The URL and size of each file, in the order that a local folder would have.

    A subfolder that cannot be listed comes with the reason in place of a size.
    """
    folder = url.removesuffix("/")
    with _Located(url) as (system, path):
        root = path.rstrip("/") + "/"
        # Object stores list all levels in one pass. fsspec's general `find` hides failures.
        if "_find" in vars(type(system)):
            found = {name: facts["size"] for name, facts in system.find(root, detail=True).items()}
        else:
            found = dict(_walk(system, root))
        if path.rstrip("/") in found and not any(name.startswith(root) for name in found):
            raise NotADirectoryError(os.strerror(errno.ENOTDIR))
    # Web consoles make an empty object for each folder.
    files = (name for name in found if name.startswith(root) and not name.endswith("/"))
    listing: list[tuple[str, int | Diagnostic]] = []
    for name in sorted(files, key=lambda name: name.split("/")):
        below, size = f"{folder}/{name.removeprefix(root)}", found[name] or 0
        listing.append((below, size if isinstance(size, int) else _failure(size, below).diagnostic))
    return listing


def _walk(system: Any, root: str) -> Iterator[tuple[str, int | Exception | None]]:
    entries = list(system.ls(root.rstrip("/") or root, detail=True))
    while entries:
        facts = entries.pop()
        name = facts["name"].rstrip("/")
        try:
            if facts["type"] == "link":
                facts = system.info(name)
            if facts["type"] != "directory":
                yield name, facts["size"]
            elif f"{name}/" != root:
                inside = system.ls(name, detail=True)
                entries += [each for each in inside if each["name"].rstrip("/") != name]
        except Exception as cause:
            yield name, cause


def local_path(url: str) -> str | None:
    """The path of a URL that fsspec reads from this machine's own disk."""
    if not url.lower().startswith("local://"):
        return None
    with _Located(url) as (_, path):
        return path


def is_same(url: str, other: str) -> bool:
    """Whether two URLs name one file. A place has several spellings, such as s3:// and s3a://."""
    if url.rpartition("/")[2] != other.rpartition("/")[2]:
        return False
    with _Located(url) as place, _Located(other) as other_place:
        return place == other_place


def check_output(url: str) -> None:
    """Fail before the merge where writing would fail after it."""
    with _Located(url):
        if url.endswith("/"):
            raise IsADirectoryError(os.strerror(errno.EISDIR))


def read(url: str) -> bytes:
    """The whole file, in one request."""
    with _Located(url) as (system, path):
        return bytes(system.cat_file(path))


def open_stream(url: str, *, seeking: bool = False) -> io.BufferedReader:
    """The file, downloaded as it is read. Over HTTP only `seeking` needs range requests."""
    with _Located(url) as (system, path):
        file = system.open(path, "rb", block_size=0 if is_web_url(url) and not seeking else None)
        return io.BufferedReader(_Stream(file, url), _DOWNLOAD_BUFFER_SIZE)


class _Stream(io.RawIOBase):
    """Keeps a broken connection from passing for a damaged archive."""

    def __init__(self, file: Any, url: str) -> None:
        self._file = file
        self._url = url

    def readinto(self, buffer: Any) -> int:
        try:
            content = self._file.read(len(buffer))
        except MemoryError:
            raise
        except Exception as cause:
            raise _failure(cause, self._url) from None
        buffer[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._file.seek(offset, whence))

    def tell(self) -> int:
        return int(self._file.tell())

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        # A download of unknown size claims that it can seek.
        return bool(self._file.seekable()) and getattr(self._file, "size", 0) is not None

    def close(self) -> None:
        self._file.close()
        super().close()


def make_folder(url: str) -> None:
    """Make a folder and those above it. Object stores have none to make."""
    with _Located(url) as (system, path):
        if not system.async_impl:
            system.makedirs(path, exist_ok=True)


def replace(url: str, content: bytes, temporary_name: str) -> None:
    """Readers see the old content or the new, never a part."""
    check_output(url)
    with _Located(url) as (system, path):
        # These are the object stores, where an upload shows only once it is whole.
        if system.async_impl:
            system.pipe_file(path, content)
            return
        temporary = path[: path.rfind("/") + 1] + temporary_name
        try:
            system.pipe_file(temporary, content)
            system.mv(temporary, path)
        except BaseException:
            if system.exists(temporary):
                system.rm_file(temporary)
            raise
