"""Find or rebuild a checkpoint's tokenizer."""

import lzma
from importlib.resources import files
from pathlib import Path

from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE

from models.store.checkpoint import read_json
from scribe_live.errors import ScribeError

# Fine-tuning leaves the vocabulary alone, so its size tells which stock tokenizer fits.
_MULTILINGUAL, _WITH_CANTONESE = 51865, 51866


def read_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if ids := _token_ids(folder):
        return _rebuild(ids)
    if (size := read_json(folder, "config.json").get("vocab_size")) not in (_MULTILINGUAL, _WITH_CANTONESE):
        raise ScribeError(f"{folder} has no tokenizer. Copy in the tokenizer.json of the model it came from.")
    return stock_tokenizer(size)


def stock_tokenizer(size: int = _MULTILINGUAL) -> Tokenizer:
    """Multilingual Whisper's own. It is bundled, so that a checkpoint that lacks it needs no network."""
    packed = (files("models.store") / "multilingual-tokens.txt.xz").read_bytes()
    tokens = lzma.decompress(packed).decode().split("\n")
    if size == _WITH_CANTONESE:  # From large-v3 on.
        tokens.insert(tokens.index("<|translate|>"), "<|yue|>")
        tokens[tokens.index("<|nocaptions|>")] = "<|nospeech|>"
    return _rebuild({token: index for index, token in enumerate(tokens)})


def token_list(tokenizer: Tokenizer, size: int) -> list[str]:
    """All tokens by id. Older tokenizers leave out the timestamps, which come last."""
    ids = tokenizer.get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    return tokens + [f"<|{step * 0.02:.2f}|>" for step in range(size - len(tokens))]


def _token_ids(folder: Path) -> dict[str, int]:
    if (folder / "vocab.json").exists() and (folder / "added_tokens.json").exists():
        return {**read_json(folder, "vocab.json"), **read_json(folder, "added_tokens.json")}
    if (folder / "vocabulary.txt").exists():
        tokens = (folder / "vocabulary.txt").read_text("utf-8").removesuffix("\n").split("\n")
    else:
        tokens = read_json(folder, "vocabulary.json")
    return {token: index for index, token in enumerate(tokens)}


def _rebuild(ids: dict[str, int]) -> Tokenizer:
    # Whisper numbers its tokens in the order of merging, so the ids alone give the merges.
    merges = [
        (token[:cut], token[cut:])
        for token in sorted(ids, key=ids.__getitem__)[: ids["<|endoftext|>"]]
        for cut in range(1, len(token))
        if token[:cut] in ids and token[cut:] in ids
    ]
    tokenizer = Tokenizer(BPE(ids, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer
