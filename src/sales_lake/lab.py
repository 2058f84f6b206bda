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
    options = f"""
        -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none -master.port={master}
        -master.volumeSizeLimitMB=256 -volume.max=100 -volume.port={volume} -filer.port={filer}
        -s3 -s3.port={s3} -s3.port.iceberg={catalog}
    """
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "server.log").open("w") as log:
        command = ["weed", "server", f"-dir={folder}", *options.split()]
        server = subprocess.Popen(command, env=os.environ | keys, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        while not (is_listening(s3) and is_listening(catalog)):
            if server.poll() is not None or time.monotonic() > deadline:
                raise Refusal(f"SeaweedFS did not start. See {folder / 'server.log'}.")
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
        server.kill()
        server.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
