"""The machine's own token, and the tokens issued to other users, of which only hashes are stored."""

import hashlib
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import regex
from filelock import FileLock

from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.paths import home_folder

MACHINE = ""
"""The owner's name for the machine's own token."""

_VERSION = 1
_NAME = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,63}")


def local_token() -> str:
    """`SCRIBE_LIVE_TOKEN`, or else the token in the home folder, which is made on first use."""
    if token := os.environ.get("SCRIBE_LIVE_TOKEN"):
        return token
    path = home_folder() / "token"
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        if not path.exists() or not path.read_text().strip():
            write_whole(path, secrets.token_urlsafe(32).encode())
        path.chmod(0o600)
        return path.read_text().strip()


class Issued(msgspec.Struct, frozen=True):
    sha256: str
    created: float


class _File(msgspec.Struct):
    version: int = _VERSION
    tokens: dict[str, Issued] = {}


def issued() -> dict[str, Issued]:
    path = home_folder() / "tokens.json"
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_File) if path.exists() else _File()
    except msgspec.DecodeError as error:
        raise ScribeError(f"{path} is damaged ({error}). Delete it, and issue the tokens again.") from None
    if stored.version > _VERSION:
        raise ScribeError(f"{path} is from a later release. Upgrade scribe-live.")
    return stored.tokens


def issue(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ScribeError("Name a token with up to 64 letters, digits, spaces, dots and hyphens.")
    token = secrets.token_hex(32)
    with _changing() as tokens:
        if name in tokens:
            raise ScribeError(f"{name!r} has a token already. Revoke it first, or choose another name.")
        tokens[name] = Issued(_digest(token), time.time())
    return token


def revoke(name: str) -> None:
    with _changing() as tokens:
        if tokens.pop(name, None) is None:
            raise ScribeError(f"There is no token named {name!r}. `scribe-live token list` shows the names.")


def holder(offered: str, machine_token: str) -> str | None:
    """The name that a token was issued to. The file is read each time, so revoking works at once."""
    digest = _digest(offered)
    if secrets.compare_digest(digest, _digest(machine_token)):
        return MACHINE
    return next(
        (name for name, each in issued().items() if secrets.compare_digest(digest, each.sha256)), None
    )


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@contextmanager
def _changing() -> Iterator[dict[str, Issued]]:
    with FileLock(home_folder() / "token.lock", mode=0o600):
        yield (tokens := issued())
        write_whole(home_folder() / "tokens.json", msgspec.json.encode(_File(tokens=tokens)))
