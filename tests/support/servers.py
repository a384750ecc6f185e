"""Real Dask and S3 servers, on 127.0.0.1 alone."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

HOST = "127.0.0.1"
LOOPBACK_ONLY = {"PYTHONPATH": str(Path(__file__).with_name("loopback"))}
_NO_DASHBOARD = ("--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0")


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def free_ports(count):
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in taken]


class Processes:
    """Each runs in `folder` and logs there. All are killed at the end."""

    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def start(self, *command, env=None):
        log = self.folder / f"{len(self._started)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                cwd=self.folder,
                env=os.environ | LOOPBACK_ONLY | (env or {}),
            )
        process.log = log
        self._started.append(process)
        return process

    def wait_until(self, condition, process):
        def ready():
            assert process.poll() is None, process.log.read_text()
            return condition()

        wait_until(ready, process.args[:4])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()


class Cluster(Processes):
    """`dask scheduler`. Without an explicit host, Dask would look for a public address."""

    def __enter__(self):
        self.address = f"tcp://{HOST}:{free_ports(1)[0]}"
        port = self.address.rpartition(":")[2]
        self.scheduler = self._dask("scheduler", "--port", port)
        return self

    def add_workers(self, count, env=None):
        """Workers of one thread, each a single process."""
        options = ("--nthreads", 1, "--no-nanny", "--local-directory", self.folder)
        workers = [self._dask("worker", self.address, *options, env=env) for _ in range(count)]
        for worker in workers:
            self.wait_for_log(worker, "Registered to")
        return workers

    def wait_for_log(self, process, words):
        self.wait_until(lambda: words in process.log.read_text(), process)

    def _dask(self, *words, env=None):
        return self.start(sys.executable, "-m", "dask", *words, *_NO_DASHBOARD, env=env)


@contextmanager
def s3_server(weed, folder):
    """Gives the environment of a client, which then looks nowhere else for keys or a server."""
    keys = {"accessKey": "dummy", "secretKey": "dummy-secret"}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    services = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(services, free_ports(len(services)), strict=True))
    with Processes(folder) as processes:
        server = processes.start(
            weed,
            "server",
            *(f"-ip={HOST}", f"-ip.bind={HOST}", "-master.telemetry=false"),
            *(f"-{service}={port}" for service, port in ports.items()),
            *("-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=100"),
            *("-dir=.", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock"),
            *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock"),
        )
        processes.wait_until(lambda: _is_listening(ports["s3.port"]), server)
        yield {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{ports['s3.port']}",
            "FSSPEC_S3_ENDPOINT_URL": f"http://{HOST}:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": keys["accessKey"],
            "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": HOST,
            **LOOPBACK_ONLY,
        }


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
