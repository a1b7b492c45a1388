"""Download checkpoints from the Hugging Face hub. The hub's own cache makes a download resumable."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from models.store.checkpoint import WEIGHT_FILES
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)

_SMALL_FILES = ["*config.json", "tokenizer.json", "vocab.json", "added_tokens.json", "vocabulary.*"]
_TIMEOUT = 20  # Seconds. A court's firewall may drop the request without an answer.


class UnavailableError(ScribeError):
    """The hub would not give this model, or could not be reached."""


def fetch_checkpoint(hub_id: str) -> Path:
    # The hub's client takes a while to import, and a prepared model never needs it.
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info, snapshot_download

    with _explained(hub_id):
        files = [file.rfilename for file in model_info(hub_id, timeout=_TIMEOUT).siblings or []]
    weights = [kind for kind in WEIGHT_FILES if any(fnmatch(name, kind) for name in files)]
    if not weights:
        raise ScribeError(f"{hub_id} holds no Whisper weights. `scribe-live models` lists models that work.")
    with _explained(hub_id):
        urls = (hf_hub_url(hub_id, name) for name in files if fnmatch(name, weights[0]))
        megabytes = sum(get_hf_file_metadata(url).size or 0 for url in urls) / 1e6
        log.info("Downloading the model %s (%s MB). This happens once.", hub_id, f"{megabytes:,.0f}")
        return Path(snapshot_download(hub_id, allow_patterns=[weights[0], *_SMALL_FILES]))


def fetch_file(hub_id: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    with _explained(hub_id):
        return Path(hf_hub_download(hub_id, name))


@contextmanager
def _explained(hub_id: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    try:
        yield
    except (HfHubHTTPError, HFValidationError) as error:
        raise UnavailableError(
            f"The model hub does not give {hub_id}. Check the name (`scribe-live models` lists some), "
            "or copy the checkpoint to this machine and pass its folder as --model."
        ) from error
    except Exception as error:  # The HTTP library's own errors share no base with the hub's.
        raise UnavailableError(
            f"{hub_id} is not on this machine yet, and could not be downloaded ({error}). "
            "Connect to the internet once, or copy the checkpoint here and pass its folder as --model."
        ) from error
