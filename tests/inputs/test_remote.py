"""URLs as inputs and as the output, against a real S3-compatible server."""

import gzip
import io
import os
import sys
import tarfile
import zipfile
from importlib.util import find_spec

import pytest

import profdata as api
from profdata._cli.main import main
from profdata._io import contents
from profdata._io.storage import write_file
from support import profdata, require, tool
from support.instr import INSTR, Merger, counters_of, parse, record
from support.servers import Cluster, s3_server, wait_until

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
        monkeypatch.setattr(contents, "_READ_AT_ONCE", 0)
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
