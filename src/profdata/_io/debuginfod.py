"""Fetches debug files by build ID, with the protocol and variables of elfutils' debuginfod."""

from __future__ import annotations

import os
from binascii import b2a_base64
from contextlib import suppress

from profdata._base import optional
from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Callable
from profdata._base.text import to_bytes
from profdata._io.contents import read_text
from profdata._io.names import file_error, is_web_url, without_secret_words, without_secrets
from profdata._io.output import Output

# The default of elfutils and of llvm/lib/Debuginfod/Debuginfod.cpp.
_DEFAULT_TIMEOUT = 90
_LONGEST_TIMEOUT = 86_400
_PIECE_SIZE = 1 << 20
_NOT_FOUND = 404


class Debuginfod:
    """The servers that the environment names. A pickled copy uses its own machine's cache."""

    def __init__(self) -> None:
        self._servers = os.environ.get("DEBUGINFOD_URLS", "").split()
        if not self._servers:
            raise error("bad-option", "--debuginfod needs a server's URL in DEBUGINFOD_URLS")
        for server in self._servers:
            if not is_web_url(server):
                shown = without_secrets(server)
                raise error("bad-option", f"'{shown}' in DEBUGINFOD_URLS is not an HTTP URL")
        self._timeout = _timeout()
        self._headers = _headers()
        self._failures: dict[str, ProfileError] = {}

    def fetch(self, build_id: bytes, check: Callable[[str], None]) -> str | None:
        """The file's path in the cache, or None if every server says that it has no such file.

        `check` raises `ProfileError` for a file that is not the one asked for, which is not kept.
        """
        path = os.path.join(_cache_folder(), build_id.hex(), "debuginfo")
        with suppress(ProfileError):
            check(path)
            return path
        problem = None
        for server in self._servers:
            url = f"{server.rstrip('/')}/buildid/{build_id.hex()}/debuginfo"
            try:
                if self._download(server, url, path):
                    _keep_if_right(path, url, check)
                    return path
            except ProfileError as failure:
                problem = problem or failure
        if problem:
            raise problem
        return None

    def _download(self, server: str, url: str, path: str) -> bool:
        http, urls, requests = optional.http_client, optional.urllib_parse, optional.urllib_request
        if server in self._failures:
            raise ProfileError(self._failures[server].diagnostic)
        try:
            parts = urls.urlsplit(url)
            credentials, _, host = parts.netloc.rpartition("@")
            request = requests.Request(parts._replace(netloc=host).geturl())
            headers = dict(self._headers)
            if credentials:
                token = b2a_base64(to_bytes(urls.unquote(credentials)), newline=False).decode()
                headers["Authorization"] = f"Basic {token}"
            # A redirect may lead to another host, which is not to see them.
            for name, value in headers.items():
                request.add_unredirected_header(name, value)
            with requests.urlopen(request, timeout=self._timeout) as response:
                _make_folder(os.path.dirname(path))
                with Output(path) as output:
                    while piece := response.read(_PIECE_SIZE):
                        output.write(piece)
                    if response.length:
                        raise http.IncompleteRead(b"", response.length)
        except optional.urllib_error.HTTPError as answer:
            answer.close()
            if answer.code == _NOT_FOUND:
                return False
            raise _failed(url, f"HTTP {answer.code} {answer.reason}") from None
        except http.IncompleteRead:
            raise _failed(url, "the answer was cut short") from None
        except (OSError, http.HTTPException, ValueError) as cause:
            reason = getattr(cause, "reason", cause)
            is_late = isinstance(reason, TimeoutError)
            late = f"no answer within {self._timeout:g} s (DEBUGINFOD_TIMEOUT)"
            # A server that cannot be reached is not waited for again for each further binary.
            self._failures[server] = _failed(server, late if is_late else str(reason))
            raise self._failures[server] from None
        return True


def _failed(url: str, cause: str) -> ProfileError:
    message = f"debuginfod: {without_secrets(url)}: {without_secret_words(cause)}"
    return error("debuginfod-failed", message)


def _keep_if_right(path: str, url: str, check: Callable[[str], None]) -> None:
    try:
        check(path)
    except ProfileError:
        with suppress(OSError):
            os.unlink(path)
        raise _failed(url, "the answer is not a binary with that build ID") from None


def _make_folder(folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as cause:
        raise file_error(cause, folder) from None


def _cache_folder() -> str:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    return os.environ.get("DEBUGINFOD_CACHE_PATH") or os.path.join(caches, "profdata", "debuginfod")


def _timeout() -> float:
    text = os.environ.get("DEBUGINFOD_TIMEOUT", "").strip() or str(_DEFAULT_TIMEOUT)
    with suppress(ValueError):
        # For elfutils, 0 or less means no limit.
        return float(text) if 0 < float(text) < _LONGEST_TIMEOUT else _LONGEST_TIMEOUT
    raise error("bad-option", f"DEBUGINFOD_TIMEOUT must be a number of seconds, not '{text}'")


def _headers() -> dict[str, str]:
    path = os.environ.get("DEBUGINFOD_HEADERS_FILE")
    headers = {}
    for number, line in enumerate(read_text(path).splitlines() if path else (), 1):
        name, colon, value = line.partition(":")
        if colon:
            headers[name.strip()] = value.strip()
        elif line.strip():
            raise error("bad-option", "expected 'Name: value'", file=path, line=number)
    return headers
