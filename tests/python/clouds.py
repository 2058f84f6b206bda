"""A test's own place in S3 or in Azure, filled and read with that cloud's plain client."""

import base64
import secrets
import subprocess
import time
import uuid
from contextlib import contextmanager

from azure.storage.blob import ContainerClient
from servers import free_ports, is_free

ACCOUNT = "shop"


@contextmanager
def running_azurite(folder):
    """Yields the server's URL and its key."""
    port = free_ports(1)
    key = base64.b64encode(secrets.token_bytes(32)).decode()
    flags = f"--blobHost 127.0.0.1 --blobPort {port} --inMemoryPersistence --disableTelemetry --skipApiVersionCheck"
    command = ["env", f"AZURITE_ACCOUNTS={ACCOUNT}:{key}", "azurite-blob", "--silent", *flags.split()]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            while is_free(port):
                assert server.poll() is None, "Azurite did not start"
                time.sleep(0.1)
            url = f"http://127.0.0.1:{port}"
            ContainerClient.from_connection_string(connection_string(url, key), "lake").create_container()
            yield url, key
        finally:
            server.kill()


def connection_string(url, key):
    return f"AccountKey={key};AccountName={ACCOUNT};BlobEndpoint={url}/{ACCOUNT};DefaultEndpointsProtocol=http"


class OnS3:
    def __init__(self, s3, relay, secret):
        self.prefix = s3.prefix
        self.relay = relay
        self.secret = secret
        self.put = s3.pipe_file
        self.get = s3.cat_file
        self.delete = s3.rm_file
        self.exists = s3.exists


class OnAzure:
    def __init__(self, url, key, relay):
        self.prefix = f"az://lake/{uuid.uuid4().hex}"
        self.relay = relay
        self.secret = key
        self.container = ContainerClient.from_connection_string(connection_string(url, key), "lake")

    def blob(self, url):
        return self.container.get_blob_client(url.split("/", 3)[3])

    def put(self, url, contents, **options):
        self.blob(url).upload_blob(contents, overwrite=True, **options)

    def get(self, url):
        return self.blob(url).download_blob().readall()

    def delete(self, url):
        self.blob(url).delete_blob()

    def exists(self, url):
        return self.blob(url).exists()
