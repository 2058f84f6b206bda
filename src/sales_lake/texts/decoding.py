"""Bytes as text."""

import codecs
import gzip
import logging
import zlib
from typing import NamedTuple

from sales_lake.errors import Refusal
from sales_lake.sources import File, Storage

USUAL_ENCODING = "cp1252"
# Whoever asks for latin-1 has a file from Windows, and Windows writes the low byte first.
MEANT = {"iso8859-1": "cp1252", "utf-16": "utf-16-le"}


class Decoded(NamedTuple):
    text: str
    # The encoding that it fell back on, if it has no byte order mark and is not UTF-8.
    fallback: str | None


def read_bytes(storage: Storage, file: File, most: int) -> bytes:
    with storage.open(file.location) as stream:
        if not file.path.lower().endswith(".gz"):
            return stream.read(min(most, file.size_bytes))
        try:
            return gzip.GzipFile(fileobj=stream).read(most)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal(f"Cannot read {file.path}: {error}. Wait for its writer, or replace it.") from None


def decode(data: bytes, path: str, encoding: str | None) -> Decoded:
    """It tries the file's byte order mark, then UTF-8, and then `encoding`."""
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # It would warn of what is refused below.
    name = codecs.lookup(encoding or USUAL_ENCODING).name
    fallback = MEANT.get(name, name)
    # UTF-16 would pass for UTF-8.
    order = [fallback] if fallback.startswith(("utf-16", "utf-32")) else ["utf-8", fallback]
    found = UnicodeDammit(data, user_encodings=order)
    text = found.unicode_markup or ""
    is_unmarked_utf_16 = "\0" in text[:10]
    was_asked_for = found.original_encoding in (found.detector.sniffed_encoding, *order)
    if not was_asked_for or is_unmarked_utf_16 or (text and found.contains_replacement_characters):
        raise Refusal(
            f"{path} is not {' or '.join(order)} text. Save it as UTF-8, or set the `encoding` of sales_csv to its "
            "own, such as utf-16 or shift_jis."
        )
    took_fallback = found.original_encoding not in (found.detector.sniffed_encoding, "utf-8")
    return Decoded(text, fallback if took_fallback else None)
