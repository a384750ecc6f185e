"""URLs as inputs and as the output, against a real S3-compatible server."""

import gzip
import io
import os
import re
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

import profdata as api
from profdata._base import thresholds
from profdata._cli.main import main
from profdata._io.output import write_file
from support import posix_only, profdata, require, tool
from support.instr import INSTR, Merger, counters_of, parse, record
from support.manual import Shell, blocks_of
from support.servers import HOST, Cluster, s3_server, wait_until

RAW = INSTR / "raw" / "v10-clang22-ir.profraw"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    require(find_spec("s3fs"), "the 'remote' extra")
    weed = tool("seaweedfs", "4.18", "weed")
    with (
        s3_server(weed, tmp_path_factory.mktemp("s3")) as given,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in given.items():
            patch.setenv(name, value)
        yield given


@pytest.fixture(scope="module")
def s3(environment):
    """Apart from the file system that the product uses, so that they share no listings."""
    import s3fs

    system = s3fs.S3FileSystem(
        endpoint_url=environment["AWS_ENDPOINT_URL"], use_listings_cache=False
    )

    def takes_writes():
        try:
            system.makedirs("bucket", exist_ok=True)
            return system.pipe_file("bucket/ready", b"yes") or True
        except OSError:
            return False

    wait_until(takes_writes, "the S3 server")
    return system


@pytest.fixture
def url(s3, tmp_path):
    return f"s3://bucket/{tmp_path.name}"


@pytest.fixture
def merge(tmp_path, capsys):
    return Merger(tmp_path, capsys)


def count(value):
    return record("f", 1, [value]).encode()


def test_a_prefix_is_a_directory(s3, url, merge):
    s3.pipe({f"{url}/run/a/1": count(1), f"{url}/run/a.2": gzip.compress(count(10))})
    s3.pipe({f"{url}/run/empty": b"", f"{url}/run2/other": count(1000)})
    listed = profdata("merge", f"{url}/run", "--dump-input-file-list").stdout.decode()
    assert listed.split() == [f"1,{url}/run/{name}" for name in ("a/1", "a.2", "empty")]
    assert counters_of(merge.records(f"--weighted-input=2,{url}/run/")) == {"f": [22]}
    s3.pipe_file(f"{url}/run/later,100", count(100))
    listing = merge.file("list", f"{url}/run/later,100\n3,{url}/run/a\n")
    assert counters_of(merge.records("-f", listing)) == {"f": [103]}
    assert counters_of(merge.records(f"{url}/run")) == {"f": [111]}


@pytest.mark.parametrize("streamed", [False, True])
def test_archives_are_read_from_a_bucket(streamed, s3, url, merge, monkeypatch):
    if streamed:
        monkeypatch.setattr(thresholds, "READ_AT_ONCE_BYTES", 0)
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as first, tarfile.open(None, "w:gz", tarred) as second:
        first.write(RAW, "run")
        second.add(RAW, "run")
    s3.pipe({f"{url}/a": zipped.getvalue(), f"{url}/b": tarred.getvalue()})
    s3.put_file(RAW, f"{url}/c")
    assert merge(url) == merge(RAW, RAW, RAW)


def test_the_output_is_replaced_and_is_no_input(s3, url, capsys):
    s3.pipe({f"{url}/a": count(1), f"{url}/out": count(50)})
    assert main(["merge", "--text", url, "-o", f"{url}/out".replace("s3:", "s3a:")]) == 0
    assert f"{url}/out: left out: it is the output" in capsys.readouterr().err
    assert counters_of(parse(s3.cat_file(f"{url}/out").decode())) == {"f": [1]}
    assert len(s3.ls(url)) == 2


def test_a_failed_merge_leaves_the_old_object(s3, url, capsys):
    s3.pipe({f"{url}/bad": bytes(9), f"{url}/out": b"old"})
    assert main(["merge", f"{url}/bad", "-o", f"{url}/out"]) == 1
    assert f"warning: {url}/bad: unrecognized" in capsys.readouterr().err
    assert s3.cat_file(f"{url}/out") == b"old"


def test_one_profile_is_read_and_written(s3, url, capsysbinary):
    s3.pipe_file(f"{url}/run.gz", gzip.compress(RAW.read_bytes()))
    api.write(api.read(f"{url}/run.gz"), f"{url}/merged")
    assert api.read(s3.cat_file(f"{url}/merged")) == api.merge([RAW])
    assert main(["show", "--all-functions", f"{url}/run.gz"]) == 0
    shown = capsysbinary.readouterr().out
    assert main(["show", "--all-functions", str(RAW)]) == 0
    assert capsysbinary.readouterr().out == shown


def test_failures_name_the_url(s3, url, merge):
    assert f"{url}/none: No such file or directory" in merge.error(f"{url}/none")
    assert "s3://no-bucket/run/: No such file" in merge.error("s3://no-bucket/run/")
    assert f"{url}/: Is a directory" in merge.error(RAW, "-o", f"{url}/")
    assert "s4://x: Protocol not known" in merge.error("s4://x")
    refused = profdata(
        "merge", RAW, "-o", f"{url}/x", env={"AWS_SECRET_ACCESS_KEY": "no"}, status=1
    )
    assert refused.stderr.decode().startswith(f"error: {url}/x: The request signature")


def test_workers_download_for_themselves(s3, url, merge, tmp_path):
    require(find_spec("distributed"), "the 'cluster' extra")
    s3.pipe({f"{url}/{power}": count(10**power) for power in range(5)})
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(1)
        done = profdata("merge", url, "--text", "--scheduler", cluster.address)
    assert counters_of(parse(done.stdout.decode())) == {"f": [11111]}


def test_a_file_system_with_partial_writes_gets_a_temporary_file(monkeypatch, tmp_path):
    require(find_spec("fsspec"), "the 'remote' extra")

    def fill_the_disk(_, path, content):
        with open(path, "wb") as file:
            file.write(content[:1])
        raise OSError("No space left on device")

    write_file(f"local://{tmp_path}/out", b"old")
    monkeypatch.setattr("fsspec.implementations.local.LocalFileSystem.pipe_file", fill_the_disk)
    with pytest.raises(api.ProfileError, match="No space left"):
        write_file(f"local://{tmp_path}/out", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_only_file_urls_work_without_the_extra(merge, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    assert merge(f"file://{RAW}") == merge(RAW)
    assert "'remote' extra" in merge.error("s3://bucket/run/")
    assert "'remote' extra" in merge.error(RAW, "-o", "s3://bucket/out")


def test_a_key_may_hold_two_colons(s3, url, merge):
    s3.pipe_file(f"{url}/tests::parse", count(7))
    assert counters_of(merge.records(url, f"{url}/tests::parse")) == {"f": [14]}


def test_a_final_slash_means_the_folder_beside_an_object_of_that_name(s3, url, merge, monkeypatch):
    s3.pipe({f"{url}/run/a": count(1), f"{url}/file": count(10)})
    assert f"{url}/file/: Not a directory" in merge.error(f"{url}/file/")
    # Amazon's store can hold both `run` and `run/a`; the server of these tests cannot.
    monkeypatch.setattr(type(s3)(), "info", lambda *_: {"type": "file", "size": 9})
    assert counters_of(merge.records(f"{url}/run/")) == {"f": [1]}


def test_a_remote_folder_that_cannot_be_listed_is_not_passed_over(merge, tmp_path, monkeypatch):
    require(find_spec("fsspec"), "the 'remote' extra")
    closed = tmp_path / "runs" / "sub" / "closed"
    closed.mkdir(parents=True)
    closed.with_name("a").write_bytes(count(1))

    def refuse_closed(path, scandir=os.scandir):
        if str(path).endswith("closed"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse_closed)
    url = f"local://{tmp_path.as_posix()}/runs"
    assert f"{url}/sub/closed: Permission denied" in merge.error(url)
    assert counters_of(merge.records(url, "--failure-mode=all")) == {"f": [1]}


@pytest.fixture
def web():
    """A server without range requests. `pages` maps exact request targets to their answers."""
    require(find_spec("aiohttp"), "the 'remote' extra")
    pages = {}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            page = pages.get(self.path)
            self.send_response(403 if page is None else 302 if isinstance(page, str) else 200)
            if isinstance(page, str):
                self.send_header("Location", page)
            body = page if isinstance(page, bytes) else b""
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"{HOST}:{server.server_port}", pages
        server.shutdown()


def test_a_url_is_sent_as_it_was_given(web, merge):
    host, pages = web
    signed = "/a%2Fb/x::y?credential=k%2F2026%3A&sig=%7e"
    pages.update({signed: count(5), "/moved": signed, "/with%20space": count(1)})
    urls = (f"http://{host}{target}" for target in (signed, "/moved", "/with space"))
    assert counters_of(merge.records(*urls)) == {"f": [11]}


def test_a_large_download_needs_no_range_requests(web, merge, monkeypatch):
    host, pages = web
    monkeypatch.setattr(thresholds, "READ_AT_ONCE_BYTES", 0)
    pages["/large"] = count(1) + b"#" * (11 << 20) + b"\n" + count(10)
    assert counters_of(merge.records(f"http://{host}/large")) == {"f": [11]}


def test_messages_keep_a_url_s_secrets_and_name_the_refusal(web, merge, capsys):
    host, pages = web
    pages["/cut?token=hush"] = RAW.read_bytes()[:99]
    refused, cut = (f"http://me:hush@{host}/{page}?token=hush" for page in ("closed", "cut"))
    messages = merge.error(refused)
    assert f"http://***@{host}/closed?***: the server answered 403 Forbidden" in messages
    assert "No such file" not in messages
    messages += merge.error(cut) + merge.error(RAW, "-o", refused)
    for command in ("show", "info", "label"):
        assert main([command, cut]) == 1
        messages += "".join(capsys.readouterr())
    pages["/whole?token=hush"] = RAW.read_bytes()
    whole = cut.replace("cut", "whole")
    for command in ("diff", "overlap"):
        for form in ((), ("--json",)):
            assert main([command, *form, whole, whole]) == 0
            messages += "".join(capsys.readouterr())
    with pytest.raises(api.ProfileError) as raised:
        api.read(cut)
    assert "hush" not in messages + str(raised.value)


@posix_only("the manual's commands are for a POSIX shell")
def test_the_commands_of_the_manual(s3, url, environment, tmp_path):
    shell = Shell(tmp_path)
    (shell.folder / "artifacts" / "flaky").mkdir(parents=True)
    for value, name in enumerate(("a.profraw", "a.log", "flaky/b.profraw"), 1):
        (shell.folder / "artifacts" / name).write_bytes(count(value))
    s3.pipe_file(f"{url}/run/a", count(7))
    for _, block in blocks_of("docs/inputs.md", "sh", "console"):
        on_our_server = re.sub(r"https://\S+", environment["AWS_ENDPOINT_URL"], block)
        shell.run(on_our_server.replace("s3://bucket", url))
    (shell.folder / "uploaded").write_bytes(s3.cat_file(f"{url}/merged.profdata"))
    found = [shell.read(name).functions[0].counts[0] for name in ("merged.profdata", "uploaded")]
    assert found == [1, 7]
