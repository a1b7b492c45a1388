import httpx
import pytest

from scribe_live import ScribeError
from server.client.connect import http_origin


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("court.example:8765", "https://court.example:8765"),
        ("192.0.2.7:8765", "https://192.0.2.7:8765"),
        ("ws://court.example:8765", "http://court.example:8765"),
        ("localhost:8765", "http://localhost:8765"),
        ("[::1]:8765", "http://[::1]:8765"),
        ("http://127.0.0.1:8765", "http://127.0.0.1:8765"),
    ],
)
def test_an_address_beyond_loopback_is_encrypted_unless_it_says_ws(typed, origin):
    assert http_origin(typed) == origin


def test_plain_http_beyond_loopback_is_refused():
    with pytest.raises(ScribeError, match="unencrypted"):
        http_origin("HTTP://court.example:8765")


def test_a_damaged_list_of_tokens_shows_its_path_only_in_the_log(url, home, caplog):
    home.mkdir(exist_ok=True)
    (home / "tokens.json").write_text("{")
    answer = httpx.get(f"{url.replace('ws', 'http')}/v1/dictations?token=any", trust_env=False)
    assert answer.status_code == 500
    assert "tokens.json" not in answer.text
    assert "tokens.json" in caplog.text
