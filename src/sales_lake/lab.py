"""A throwaway S3 server and Iceberg REST catalog on loopback, from SeaweedFS."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sales_lake.errors import Refusal


@contextmanager
def running_lab(folder: Path, port: int) -> Iterator[dict[str, str]]:
    """Yields the environment that points at the lab. It takes 5 ports from `port`, and each + 10000."""
    if not shutil.which("weed"):
        raise Refusal("The lab needs SeaweedFS's `weed` on the PATH: conda install -c conda-forge seaweedfs")
    if is_listening(port):
        raise Refusal(f"Port {port} is taken. Choose another with --port.")
    s3, catalog, master, volume, filer = range(port, port + 5)
    keys = {"AWS_ACCESS_KEY_ID": "lab", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
    # In one process, the filer would be redirected to its master, which can leave that spinning on a core.
    roles = [
        f"server -master.port={master} -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=256 "
        f"-volume.port={volume} -volume.max=100 -dir=.",
        f"filer -master=127.0.0.1:{master}.{master + 10000} -port={filer} -defaultStoreDir=. "
        f"-s3 -s3.ip.bind=127.0.0.1 -s3.port={s3} -s3.port.iceberg={catalog}",
    ]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "server.log").open("w") as log:
        commands = [["weed", *role.split(), "-ip=127.0.0.1", "-ip.bind=127.0.0.1"] for role in roles]
        servers = [
            subprocess.Popen(each, cwd=folder, env=os.environ | keys, stdout=log, stderr=log) for each in commands
        ]
    try:
        deadline = time.monotonic() + 90
        while not all(map(is_listening, (s3, catalog, volume))):
            if any(server.poll() is not None for server in servers) or time.monotonic() > deadline:
                raise Refusal(f"SeaweedFS did not start:\n{(folder / 'server.log').read_text()[-1000:]}")
            time.sleep(0.1)
        buckets = "s3.bucket.create -name lake\ns3tables.bucket -create -name warehouse -account 000000000000\n"
        subprocess.run(["weed", "shell", f"-master=127.0.0.1:{master}"], input=buckets, text=True, capture_output=True)
        yield keys | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3}",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "PYICEBERG_CATALOG__LAB__URI": f"http://127.0.0.1:{catalog}",
            "PYICEBERG_CATALOG__LAB__WAREHOUSE": "s3://warehouse",
            "PYICEBERG_CATALOG__LAB__S3__ENDPOINT": f"http://127.0.0.1:{s3}",
            "PYICEBERG_CATALOG__LAB__S3__REGION": "us-east-1",
        }
    finally:
        for server in servers:
            server.kill()
            server.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
