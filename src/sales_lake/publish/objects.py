"""Replaces an object on S3 only if it is still the one that was seen."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from s3fs import S3FileSystem
from s3fs.core import S3_RETRYABLE_ERRORS

from sales_lake.errors import Refusal
from sales_lake.publish.folders import Changed

PART_BYTES = 32 * 2**20
PAUSES = (0.2, 1, 3)
FAILURES = (OSError, BotoCoreError, ClientError, *S3_RETRYABLE_ERRORS)


@contextmanager
def explained(failure: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise Refusal(f"{failure}: {str(error).rstrip('.')}. {remedy}") from None


def status_of(error: BaseException) -> int | None:
    """The HTTP status behind one of s3fs's errors."""
    cause = error.__cause__
    return cause.response["ResponseMetadata"]["HTTPStatusCode"] if isinstance(cause, ClientError) else None


def address(url: str) -> dict[str, str]:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return {"Bucket": bucket, "Key": key}


def replace_object(s3: S3FileSystem, url: str, file: Path, etag: str | None) -> str:
    """Returns the new ETag. Raises `Changed` unless the object had `etag`, or was absent if that is None."""
    mark = uuid.uuid4().hex
    try:
        return patient_upload(s3, url, file, {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}, {"upload": mark})
    except FAILURES as error:
        # When an answer is lost the client sends the request again, and that fails against its own first copy.
        with suppress(*FAILURES):
            found = s3.call_s3("head_object", **address(url))
            if mark in found["Metadata"].values():
                return str(found["ETag"])
        if status_of(error) == 412:
            raise Changed(url) from None
        raise


def patient_upload(s3: S3FileSystem, url: str, file: Path, condition: dict[str, str], metadata: dict[str, str]) -> str:
    """A 409 says only that another request was under way. If that changed the object, the next try gets a 412."""
    for pause in PAUSES:
        try:
            return upload(s3, url, file, condition, metadata)
        except FAILURES as error:
            if status_of(error) != 409:
                raise
        time.sleep(pause)
    return upload(s3, url, file, condition, metadata)


def upload(s3: S3FileSystem, url: str, file: Path, condition: dict[str, str], metadata: dict[str, str]) -> str:
    if file.stat().st_size <= PART_BYTES:
        answer = s3.call_s3("put_object", Body=file.read_bytes(), Metadata=metadata, **address(url), **condition)
        return str(answer["ETag"])
    started = s3.call_s3("create_multipart_upload", Metadata=metadata, **address(url))
    target: dict[str, Any] = address(url) | {"UploadId": started["UploadId"]}
    try:
        with file.open("rb") as stream:
            parts = [
                {
                    "PartNumber": number,
                    "ETag": s3.call_s3("upload_part", Body=part, PartNumber=number, **target)["ETag"],
                }
                for number, part in enumerate(iter(lambda: stream.read(PART_BYTES), b""), 1)
            ]
        answer = s3.call_s3("complete_multipart_upload", MultipartUpload={"Parts": parts}, **target, **condition)
    except FAILURES:
        with suppress(*FAILURES):
            s3.call_s3("abort_multipart_upload", **target)
        raise
    return str(answer["ETag"])
