"""Takes secrets out of a message. Clients quote URLs and headers in their errors, and dbt logs every error."""

import os
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

MASK = "***"
# The variables of the clients that Sales Lake uses.
CLIENTS = ("AWS_", "AZURE_", "GOOGLE_", "FSSPEC_", "PYICEBERG_")
SECRET_NAME = re.compile(r"(?i)(token|secret|password|pwd|credentials?|key|signature|sig|authorization)$")
# A password may hold any character, even a slash. In Azure's URLs, the name before the @ is a container.
USER_INFO = re.compile(r"(?<=://)(?:[^/\s:]*:\S*|(?<!abfs://)(?<!abfss://)[^/\s]*)(?=@)")
PARAMETER = re.compile(r"(?i)(?<![^?&;])([\w.-]*(?:token|secret|password|pwd|key|signature|sig)=)([^&;\s]+)")
# A bucket has no port, so what follows the colon is a secret.
KEY_FOR_A_BUCKET = re.compile(r"(s3\w?|az|abfss?|gs)://[^/\s]*:")
BEARER = re.compile(r"(?<=Bearer )[^\s'\"]+")
# Where a client may cut a secret, or escape it.
BREAKS = re.compile(r"[^!-~]|[/\\@?#:&;'\"]")
# Masking anything shorter would garble ordinary words.
SHORTEST = 6


def holds_credentials(url: str) -> bool:
    return "://" in url and any(pattern.search(url) for pattern in (USER_INFO, PARAMETER, KEY_FOR_A_BUCKET))


def redacted(message: str, properties: Mapping[str, object] | None = None) -> str:
    """`properties` are a client's settings from outside the environment."""
    environment = {name: value for name, value in os.environ.items() if name.upper().startswith(CLIENTS)}
    secrets = {*secrets_in(environment), *secrets_in(properties or {})}
    pieces = {piece for secret in secrets for piece in (secret, *BREAKS.split(secret))}
    for piece in sorted(pieces, key=len, reverse=True):
        if len(piece) >= SHORTEST:
            message = message.replace(piece, MASK)
    message = USER_INFO.sub(MASK, message)
    message = PARAMETER.sub(rf"\1{MASK}", message)
    return BEARER.sub(MASK, message)


def secrets_in(settings: Mapping[str, object]) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
        elif SECRET_NAME.search(name):
            yield str(value)
        else:
            passwords = [user_info.partition(":")[2] for user_info in USER_INFO.findall(str(value))]
            passwords += [parameter[2] for parameter in PARAMETER.finditer(str(value))]
            yield from passwords
            yield from map(unquote, passwords)
