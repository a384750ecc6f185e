"""The output folder: where each page goes, and which old pages are removed."""

from __future__ import annotations

import posixpath

from profdata._base import optional
from profdata._base.hints import Callable, Iterable, Sequence
from profdata._base.text import to_bytes
from profdata._base.workers import Workers
from profdata._coverage.html.index import Entry, index_html
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import STATIC_FILES, asset
from profdata._coverage.kernels.report_text import json_string
from profdata._io import names
from profdata._io.output_folder import OutputFolder

_INDEX = "index.html"
_PAGES = "coverage"
# Lists the pages of the last report, so that the next one knows which files are ours.
_MANIFEST = ".profdata-pages.json"
# A page that someone has replaced with a file of their own lacks this, and stays.
_OUR_MARK = b'<meta name="generator" content="profdata">'
_MARK_IS_WITHIN = 200
# File systems allow 255 bytes in a name, and the page adds to it.
_LONGEST_NAME = 230
_NOT_ON_WINDOWS = r'(?i)[<>:"|?*\x00-\x1f]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)\b)'


def page_names(paths: Iterable[str], style: Style) -> list[str]:
    """A page for each source, where llvm-cov puts it: `coverage/`, the path, and `.html`.

    The path loses its root and its leading `..`, so that two sources may ask for one page, and
    some file systems ignore case. The later source then gets a number.
    """
    stems = ["/".join([_PAGES, *_steps(path)]) for path in paths]
    folders = {folder.lower() for stem in stems for folder in _folders_above(stem)}
    taken = folders | {f"{folder}/{_INDEX}" for folder in folders if style.has_folder_indexes}
    pages = []
    for stem in stems:
        page, number = f"{stem}.html", 1
        while page.lower() in taken:
            number += 1
            page = f"{stem}.{number}.html"
        taken.add(page.lower())
        pages.append(page)
    return pages


def _steps(path: str) -> list[str]:
    path = path.replace("\\", "/")
    if path[1:3] == ":/" and path[0].isascii() and path[0].isalpha():
        path = path[2:]
    steps = [step for step in posixpath.normpath(path).split("/") if step not in ("", ".", "..")]
    return [_file_name(step) for step in steps or ["_"]]


def _file_name(step: str) -> str:
    step = optional.re.sub(_NOT_ON_WINDOWS, "_", step) if names.WINDOWS else step.replace("\0", "_")
    if len(to_bytes(step)) <= _LONGEST_NAME:
        return step
    return (
        f"{step[: _LONGEST_NAME // 5]}-{optional.hashlib.sha256(to_bytes(step)).hexdigest()[:16]}"
    )


def _folders_above(page: str) -> list[str]:
    steps = page.split("/")
    return ["/".join(steps[:depth]) for depth in range(1, len(steps))]


def _manifest(pages: list[str]) -> bytes:
    """A JSON list. Most names need no escapes, and so no import of `json`."""
    quoted = (json_string(page, lambda name: optional.json.dumps(name)) for page in pages)
    return b"[\n%b\n]" % b",\n".join(quoted) if pages else b"[]"


class Site:
    """Writes the pages of one report into a folder."""

    def __init__(self, folder: str, style: Style) -> None:
        self._folder = OutputFolder(folder)
        self._style = style

    def write(
        self,
        paths: Sequence[str],
        make_page: Callable[[int, str], tuple[Entry, bytes]],
        titles: Sequence[str],
        workers: Workers,
        failures: Sequence[str] = (),
        advance: Callable[[int], None] = lambda index: None,
    ) -> None:
        """`make_page` gets the index of a path and the name of its page, on any thread."""
        pages = page_names(paths, self._style)
        folders = self._indexed_folders(pages)
        ours = {*pages, *(f"{folder}/{_INDEX}" for folder in folders)}
        self._remove_stale(ours)
        # The list comes first, so that the pages of an interrupted report are known too.
        self._folder.write(_MANIFEST, _manifest(sorted(ours)))
        for name in STATIC_FILES:
            self._folder.write(name, asset(name).encode())

        def write_page(index: int) -> Entry:
            entry, html = make_page(index, pages[index])
            self._folder.write(pages[index], html)
            advance(index)
            return entry

        entries = list(workers.map(write_page, range(len(pages))))
        self._folder.write(_INDEX, index_html(_INDEX, entries, titles, self._style, failures))
        for folder, members in folders.items():
            name, inside = f"{folder}/{_INDEX}", [entries[index] for index in members]
            shown = posixpath.dirname(posixpath.commonprefix([entry.path for entry in inside]))
            html = index_html(name, inside, titles, self._style, (), posixpath.join(shown, ""))
            self._folder.write(name, html)

    def _indexed_folders(self, pages: Sequence[str]) -> dict[str, list[int]]:
        folders: dict[str, list[int]] = {}
        for index, page in enumerate(pages if self._style.has_folder_indexes else ()):
            for folder in _folders_above(page):
                folders.setdefault(folder, []).append(index)
        return folders

    def _remove_stale(self, ours: set[str]) -> None:
        try:
            manifest = self._folder.read(_MANIFEST)
            listed = optional.json.loads(manifest) if manifest else []
        except ValueError:
            return  # Without a list that can be read, no file is known to be ours.
        for page in listed if isinstance(listed, list) else ():
            is_stale = isinstance(page, str) and page.startswith(f"{_PAGES}/") and page not in ours
            if is_stale and _OUR_MARK in self._folder.read(page, _MARK_IS_WITHIN):
                self._folder.remove(page)
