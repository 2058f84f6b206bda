"""S3 and its like, through s3fs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from botocore.exceptions import BotoCoreError, ClientError
from fsspec.asyn import sync
from s3fs import S3FileSystem
from s3fs.core import S3_RETRYABLE_ERRORS, _fetch_range

from sales_lake.errors import Refusal
from sales_lake.stores import protocol
from sales_lake.stores.protocol import Expected, Stored, StoreError, Upload, address_of, parts_of

GOOGLE_HOST = "storage.googleapis.com"
ARCHIVES = ("GLACIER", "DEEP_ARCHIVE")


class S3Store:
    cloud = "S3"
    remedy = "Check the bucket, the AWS credentials and AWS_ENDPOINT_URL."
    write_rights = "s3:GetObject and s3:PutObject"

    def __init__(self, client: S3FileSystem | None = None) -> None:
        """A new client takes fsspec's own settings for S3, such as the FSSPEC_S3_* variables."""
        self.client = client or S3FileSystem(skip_instance_cache=True)

    def call(self, operation: str, url: str, **options: Any) -> Any:
        address = address_of(url)
        key = {"Prefix" if operation == "list_objects_v2" else "Key": address.key}
        with as_store_errors():
            return self.client.call_s3(operation, Bucket=address.bucket, **key, **options)

    def list(self, start: str, *, is_shallow: bool = False) -> Iterator[Stored]:
        bucket_url = address_of(start).bucket_url
        options = {"Delimiter": "/"} if is_shallow else {}
        while True:
            page = self.call("list_objects_v2", start, **options)
            for each in page.get("Contents", []):
                is_archived = each.get("StorageClass") in ARCHIVES
                url = f"{bucket_url}/{each['Key']}"
                yield Stored(url, each["Size"], each["LastModified"], each["ETag"], is_archived)
            for each in page.get("CommonPrefixes", []):
                yield Stored(f"{bucket_url}/{each['Prefix']}")
            if not page["IsTruncated"]:
                return
            options["ContinuationToken"] = page["NextContinuationToken"]

    def read(self, stored: Stored, start: int, end: int) -> bytes:
        address = address_of(stored.url)
        options = {"IfMatch": stored.etag} if stored.etag else {}
        with as_store_errors():
            return bytes(_fetch_range(self.client, address.bucket, address.key, None, start, end, options))

    def download(self, url: str, file: BinaryIO) -> str:
        answer = self.call("get_object", url)
        with as_store_errors():
            while chunk := sync(self.client.loop, answer["Body"].read, 2**20):
                file.write(chunk)
        return str(answer["ETag"])

    def upload(self, url: str, file: Path, expected: Expected | None = None, mark: str = "") -> str:
        condition = condition_of(expected)
        metadata = {"upload": mark} if mark else {}
        if file.stat().st_size <= protocol.PART_BYTES:
            return str(self.call("put_object", url, Body=file.read_bytes(), Metadata=metadata, **condition)["ETag"])
        upload_id = self.call("create_multipart_upload", url, Metadata=metadata)["UploadId"]
        try:
            parts = []
            for number, part in enumerate(parts_of(file), 1):
                answer = self.call("upload_part", url, UploadId=upload_id, PartNumber=number, Body=part)
                parts.append({"PartNumber": number, "ETag": answer["ETag"]})
            whole = {"UploadId": upload_id, "MultipartUpload": {"Parts": parts}}
            return str(self.call("complete_multipart_upload", url, **whole, **condition)["ETag"])
        except StoreError:
            with suppress(StoreError):
                self.call("abort_multipart_upload", url, UploadId=upload_id)
            raise

    def last_upload(self, url: str) -> Upload:
        answer = self.call("head_object", url)
        metadata = {name.lower(): value for name, value in answer["Metadata"].items()}
        return Upload(answer["ETag"], metadata.get("upload"))

    def delete(self, url: str) -> None:
        self.call("delete_object", url)

    def refuse_if_unconditional(self) -> None:
        with as_store_errors():
            host = urlsplit(self.client.connect().meta.endpoint_url).hostname or ""
        if host.endswith(GOOGLE_HOST):
            raise Refusal(
                "--state cannot be on Google Cloud Storage, which ignores If-Match on writes, so that one run could "
                "overwrite another's state. Keep the database on a disk, with SALES_DATABASE."
            )

    def delta_options(self, url: str) -> dict[str, str]:
        service = self.client.s3
        options = {"aws_region": service.meta.region_name.replace("aws-global", "us-east-1")}
        if not service.meta.endpoint_url.endswith(".amazonaws.com"):
            options |= {"aws_endpoint_url": service.meta.endpoint_url, "aws_allow_http": "true"}
        if self.client.requester_pays:
            options["aws_request_payer"] = "true"
        if self.client.anon:
            return options | {"aws_skip_signature": "true"}
        keys = sync(self.client.loop, service._get_credentials().get_frozen_credentials)
        options |= {"aws_access_key_id": keys.access_key, "aws_secret_access_key": keys.secret_key}
        return options | ({"aws_session_token": keys.token} if keys.token else {})


def condition_of(expected: Expected | None) -> dict[str, str]:
    if expected is None:
        return {}
    return {"IfMatch": expected.etag} if expected.etag else {"IfNoneMatch": "*"}


@contextmanager
def as_store_errors() -> Iterator[None]:
    """s3fs raises an OSError, whose cause holds the server's answer."""
    try:
        yield
    except (OSError, BotoCoreError, ClientError, *S3_RETRYABLE_ERRORS) as error:
        cause = error.__cause__ or error
        if not isinstance(cause, ClientError):
            raise StoreError(str(error)) from None
        status = cause.response["ResponseMetadata"]["HTTPStatusCode"]
        is_archived = cause.response["Error"].get("Code") == "InvalidObjectState"
        raise StoreError(str(error), status, is_archived=is_archived) from None
