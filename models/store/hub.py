"""Download checkpoints from the Hugging Face hub. The hub's own cache makes a download resumable."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from models.store.checkpoint import weight_files, weights_in
from models.store.conformer import VOCABULARY, conformer_files, require_extra
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)

# With a pinned commit, every court gets the same weights under the same name.
REVISIONS = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
_SMALL_FILES = [
    "*config.json",
    "tokenizer.json",
    "vocab.json",
    "added_tokens.json",
    "vocabulary.*",
    VOCABULARY,
]
_TIMEOUT = 20  # Seconds. A court's firewall may drop the request without an answer.
_BY_HAND = "copy the checkpoint to this machine and pass its folder as --model"
_withheld: ContextVar[list[str] | None] = ContextVar("withheld", default=None)


class UnavailableError(ScribeError):
    """The hub would not give this model, or could not be reached."""


def fetch_checkpoint(hub_id: str) -> Path:
    """The checkpoint's folder. One that is in the hub's cache already needs no network."""
    with _explained(hub_id):
        return _cached(hub_id) or _download(hub_id)


@contextmanager
def no_downloads() -> Iterator[list[str]]:
    """Within the block, the network is not touched. The list collects the ids that would be downloaded."""
    withheld: list[str] = []
    token = _withheld.set(withheld)
    try:
        yield withheld
    finally:
        _withheld.reset(token)


def revision_of(checkpoint: Path) -> str:
    """The commit that a folder in the hub's cache holds. Other folders have none."""
    return checkpoint.name if checkpoint.parent.name == "snapshots" else ""


def _cached(hub_id: str) -> Path | None:
    # The hub's client takes a while to import, and a prepared model never needs it.
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(hub_id, "config.json", revision=REVISIONS.get(hub_id))
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if weights_in(folder) else None


def _download(hub_id: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info, snapshot_download

    if (withheld := _withheld.get()) is not None:
        withheld.append(hub_id)
        raise UnavailableError(f"{hub_id} is not on this machine yet.")
    revision = REVISIONS.get(hub_id)
    listing = model_info(hub_id, revision=revision, timeout=_TIMEOUT)
    if not (weights := weight_files(file.rfilename for file in listing.siblings or [])):
        raise ScribeError(
            f"{hub_id} holds no Whisper weights, and no Conformer-TDT in ONNX files. "
            "`scribe-live models` lists models that work."
        )
    if conformer_files(weights):
        require_extra()
    urls = (hf_hub_url(hub_id, name, revision=revision) for name in weights)
    megabytes = sum(get_hf_file_metadata(url).size or 0 for url in urls) / 1e6
    log.info("Downloading the model %s (%s MB). This happens once.", hub_id, f"{megabytes:,.0f}")
    # The files that mark a checkpoint as whole come last, so a folder that has them has everything.
    first = _SMALL_FILES + [name for name in weights if name.endswith("data")]
    commit = Path(snapshot_download(hub_id, revision=revision, allow_patterns=first)).name
    return Path(snapshot_download(hub_id, revision=commit, allow_patterns=weights))


@contextmanager
def _explained(hub_id: str) -> Iterator[None]:
    try:
        yield
    except ScribeError:
        raise
    except Exception as error:  # The HTTP library's own errors share no base with the hub's.
        cause: BaseException | None = error
        while cause and not (explanation := _explanation(hub_id, cause)):
            cause = cause.__cause__  # The client wraps a refusal in "the file is not cached".
        raise explanation or UnavailableError(
            f"{hub_id} is not on this machine yet, and could not be downloaded ({error}). "
            f"Connect to the internet once, or {_BY_HAND}."
        ) from error


def _explanation(hub_id: str, error: BaseException) -> ScribeError | None:
    from huggingface_hub import constants, errors

    status = getattr(getattr(error, "response", None), "status_code", 0)
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        # Not an UnavailableError, since fetching another model in its place would not help.
        return ScribeError(
            f"The disk is full, so {hub_id} could not be downloaded. Free some space for "
            f"{constants.HF_HUB_CACHE}, or set HF_HOME to a folder on another disk."
        )
    if isinstance(error, errors.OfflineModeIsEnabled):
        why = f"is not on this machine, and HF_HUB_OFFLINE forbids a download. Unset it, or {_BY_HAND}"
    elif isinstance(error, errors.GatedRepoError):
        why = f"is gated. Accept its terms at https://huggingface.co/{hub_id}, and set HF_TOKEN to your token"
    elif status == 429:
        why = "cannot be fetched now: the hub has had too many requests. Wait a few minutes, and try again"
    elif status >= 500:
        why = f"cannot be fetched now: the hub has a fault ({status}). Try again later"
    elif status == 403:
        why = f"was refused by the hub or by this network's proxy (403). Ask for access, or {_BY_HAND}"
    elif status >= 400 or isinstance(error, errors.HFValidationError):
        why = f"is not on the model hub. Check the name (`scribe-live models` lists some), or {_BY_HAND}"
    else:
        return None
    return UnavailableError(f"{hub_id} {why}.")
