"""Finding a binary by build ID: among files, in folders, and on a debuginfod server of our own."""

import pickle
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from profdata._base.diagnostics import ProfileError
from profdata._objects.finding import BinaryFinder, build_ids_of
from support import DATA
from support.instr import parse_file
from support.objects import OBJECTS

BINARY = DATA / "correlation" / "debug-info.debug"
OTHER = DATA / "correlation" / "binary.debug"
(BUILD_ID,) = build_ids_of(str(BINARY))
ROUTE = f"/buildid/{BUILD_ID.hex()}/debuginfo"


class Handler(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        _, manner, route = self.path.split("/", 2)
        if manner == "moved":
            self.send_response(302)
            self.send_header("Location", f"/good/{route}")
            self.end_headers()
            return
        if manner in ("403", "404") or f"/{route}" != ROUTE:
            self.send_error(403 if manner == "403" else 404)
            return
        body = {"other": OTHER.read_bytes(), "page": b"<html>"}.get(manner, BINARY.read_bytes())
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-9] if manner == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.cache = [], tmp_path / "cache"
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.offer = lambda *manners: monkeypatch.setenv(
            "DEBUGINFOD_URLS", " ".join(f"{server.url}/{each}/" for each in manners)
        )
        server.offer("good")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(server.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DEBUGINFOD_HEADERS_FILE", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(build_id=BUILD_ID):
    return BinaryFinder(debuginfod=True).find(build_id)


def test_files_then_directories(tmp_path, monkeypatch):
    filed = tmp_path / "store" / ".build-id" / BUILD_ID.hex()[:2] / f"{BUILD_ID.hex()[2:]}.debug"
    filed.parent.mkdir(parents=True)
    shutil.copy(BINARY, filed)
    monkeypatch.chdir(tmp_path)
    files = [str(OBJECTS / "program.exe"), str(OTHER), str(BINARY)]
    assert BinaryFinder(files, ["store"]).find(BUILD_ID) == str(BINARY)
    sent = pickle.dumps(BinaryFinder(files[:2], ["absent", "store"]))
    monkeypatch.chdir(DATA)
    assert pickle.loads(sent).find(BUILD_ID) == str(filed)
    assert pickle.loads(sent).find(b"\1\2") is None
    shutil.copy(OTHER, filed)
    with pytest.raises(ProfileError, match=f"but .* has {build_ids_of(str(OTHER))[0].hex()}"):
        pickle.loads(sent).find(BUILD_ID)


def test_no_server_is_asked_without_the_option(server):
    assert BinaryFinder(directories=[str(server.cache)]).find(BUILD_ID) is None
    assert server.requests == []


def test_merge_fetches_the_debug_file(server, merge):
    profile = BINARY.with_suffix(".profraw")
    assert "Expected --correlate" in merge.error("--debuginfod", profile)
    found = merge.records("--debuginfod", "--correlate=debug-info", profile, profile)
    assert found == merge.records("--debug-info", BINARY, profile, profile)
    assert found.keys() == parse_file(BINARY.with_suffix(".proftext")).keys()
    assert len(server.requests) == 1
    server.offer("404")
    shutil.rmtree(server.cache)
    message = merge.error("--debuginfod", "--correlate=debug-info", profile)
    assert f"Missing build ID: {BUILD_ID.hex()}: no debuginfod server has it" in message


def test_a_file_is_fetched_once_unless_its_copy_is_damaged(server):
    cached = server.cache / BUILD_ID.hex() / "debuginfo"
    assert fetch() == fetch() == str(cached)
    assert [path for path, _ in server.requests] == [f"/good{ROUTE}"]
    cached.write_bytes(b"")
    fetch()
    assert cached.read_bytes() == BINARY.read_bytes()
    assert fetch(b"\1\2") is None


@pytest.mark.parametrize(
    ("manner", "words"),
    [
        ("403", "HTTP 403"),
        ("cut", "cut short"),
        ("other", "that build ID"),
        ("page", "not a binary"),
    ],
)
def test_a_bad_answer_is_not_kept_and_the_next_server_is_asked(server, manner, words):
    server.offer("404", manner)
    with pytest.raises(ProfileError, match=f"{server.url}/{manner}{ROUTE}: .*{words}"):
        fetch()
    assert not [path for path in server.cache.rglob("*") if path.is_file()]
    server.offer(manner, "good")
    assert fetch()


def test_a_silent_server_is_waited_for_once(server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("DEBUGINFOD_TIMEOUT", "0.2")
        finder = BinaryFinder(debuginfod=True)
        for build_id in (BUILD_ID, b"\1\2"):
            with pytest.raises(ProfileError, match=r"no answer within 0\.2 s"):
                finder.find(build_id)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_secrets_reach_only_the_server(server, tmp_path, monkeypatch):
    (tmp_path / "headers").write_bytes(b"\xef\xbb\xbfX-Token: abc \r\n\r\n")
    monkeypatch.setenv("DEBUGINFOD_HEADERS_FILE", str(tmp_path / "headers"))
    server.url = server.url.replace("//", "//me:hidden@")
    server.offer("403")
    with pytest.raises(ProfileError) as caught:
        fetch()
    assert "hidden" not in str(caught.value)
    server.offer("moved")
    assert fetch()
    sent = [(headers["Authorization"], headers["X-Token"]) for _, headers in server.requests]
    assert sent == [("Basic bWU6aGlkZGVu", "abc")] * 2 + [(None, None)]


@pytest.mark.parametrize(
    ("name", "value"),
    [("DEBUGINFOD_URLS", " "), ("DEBUGINFOD_URLS", "nowhere"), ("DEBUGINFOD_TIMEOUT", "soon")],
)
def test_bad_settings_are_named(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ProfileError, match=name):
        BinaryFinder(debuginfod=True)
