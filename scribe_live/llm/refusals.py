"""What an endpoint's refusal says: its reason, how long to wait, and whether to ask again."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx
import msgspec
import regex

KEY_VARIABLE = "SCRIBE_LIVE_LLM_KEY"
OPTIONAL = ("seed", "temperature", "response_format")
"""The parameters that a request can do without, since every reply is checked anyway."""

_LONGEST_WAIT = 300
_LONGEST_REASON = 400
_REASON_FIELDS = ("error", "detail", "message", "param", "loc", "msg")
_PARAMETER = regex.compile(rf"\b(?:{'|'.join(OPTIONAL)})\b")

Kind = Literal["row", "transient", "quota", "lasting"]


class Failure(Exception):
    """A request failed: for this row alone, for a moment, until a quota is renewed, or for every row.

    `wait` is the seconds that the server asked for, and `parameters` are those that it complained of.
    """

    def __init__(
        self, reason: str, kind: Kind = "row", *, wait: float = 0, parameters: tuple[str, ...] = ()
    ) -> None:
        super().__init__(reason)
        self.kind, self.wait, self.parameters = kind, wait, parameters


def failure_of(address: str, response: httpx.Response, body: bytes) -> Failure:
    status, reason = response.status_code, _reason(response, body)
    quoted = f': "{reason[:_LONGEST_REASON]}"' if reason else ""
    said = f"{address} answered {status} {response.reason_phrase}{quoted}."
    if status in (408, 429) or status >= 500:
        if (wait := _seconds_asked(response)) > _LONGEST_WAIT:
            return Failure(f"{said} Run again in {wait / 60:.0f} minutes.", "lasting")
        return Failure(f"{said} Run again later.", "quota" if status == 429 else "transient", wait=wait)
    if status in (401, 403):
        return Failure(f"{said} Check the key in {KEY_VARIABLE}.", "lasting")
    if 300 <= status < 400:
        return Failure(f"{said} Redirects are not followed: give the final URL.", "lasting")
    if status in (404, 405):
        return Failure(f"{said} Check the URL and the model's name.", "lasting")
    advice = "" if reason else " It gave no reason, so look in its log."
    return Failure(said + advice, parameters=tuple(_PARAMETER.findall(reason.lower())))


def _reason(response: httpx.Response, body: bytes) -> str:
    """On one line, and without the key, which some servers quote and reports must not show."""
    text = "" if "html" in response.headers.get("content-type", "") else body.decode(errors="replace")
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        text = _text_in(msgspec.json.decode(body))
    if key := response.request.headers.get("authorization", "").removeprefix("Bearer "):
        text = text.replace(key, "[key]")
    return regex.sub(r"[\s\p{Cc}]+", " ", text).strip()


def _text_in(error: object) -> str:
    """Each kind of server nests its message in another way."""
    if isinstance(error, dict):
        text = ""
        for part in (_text_in(error.get(name)) for name in _REASON_FIELDS):
            text += "" if part in text else f" {part}"
        return text.strip()
    if isinstance(error, list):
        return " ".join(map(_text_in, error))
    return error if isinstance(error, str) else ""


def _seconds_asked(response: httpx.Response) -> float:
    """Retry-After is a number of seconds, or a date."""
    text = response.headers.get("retry-after", "").strip()
    try:
        is_number = text.replace(".", "", 1).isdigit()
        return float(text) if is_number else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0
