"""An export folder on S3."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from s3fs import S3FileSystem

from sales_lake.publish.objects import address, explained, replace_object, status_of, upload


class S3Folder:
    def __init__(self, url: str, s3: S3FileSystem) -> None:
        self.url, self.s3 = f"{url}/", s3
        self.bucket, self.prefix = address(self.url).values()

    def pages(self, below: str, **options: str) -> Iterator[dict[str, Any]]:
        while True:
            page = self.s3.call_s3("list_objects_v2", Bucket=self.bucket, Prefix=self.prefix + below, **options)
            yield page
            if not page["IsTruncated"]:
                return
            options["ContinuationToken"] = page["NextContinuationToken"]

    def etags(self, below: str = "") -> dict[str, str]:
        found: dict[str, str] = {}
        for page in self.pages(below, Delimiter="/"):
            found |= {each["Key"]: each["ETag"] for each in page.get("Contents", [])}
            found |= {each["Prefix"]: "" for each in page.get("CommonPrefixes", [])}
        return {key.removeprefix(self.prefix + below): etag for key, etag in found.items()}

    def read(self, name: str) -> bytes:
        # With more, s3fs would first ask for the size.
        return bytes(self.s3.cat_file(self.url + name, max_concurrency=1))

    @contextmanager
    def staging(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="sales-lake-") as folder:
            yield Path(folder)

    def replace(self, name: str, staged: Path, etag: str | None) -> str:
        try:
            return replace_object(self.s3, self.url + name, staged, etag)
        except OSError as error:
            if status_of(error) != 501:
                raise
        # This server has no conditional writes. It cannot hold --state either, without which builds take turns.
        return upload(self.s3, self.url + name, staged, {}, {})

    def remove_folder(self, name: str) -> None:
        keys = [each["Key"] for page in self.pages(name) for each in page.get("Contents", [])]
        # Some servers keep real folders, and an empty one would stand in the way of a file.
        for key in [*keys, self.prefix + name]:
            self.s3.call_s3("delete_object", Bucket=self.bucket, Key=key)

    def explained(self) -> AbstractContextManager[None]:
        return explained(
            f"S3 failed on the exports in {self.url}",
            "Check the bucket and the AWS credentials, which need s3:ListBucket, s3:GetObject and s3:PutObject "
            "there, and build again.",
        )
