"""Find or rebuild a checkpoint's tokenizer."""

from pathlib import Path

from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE

from models.store.checkpoint import read_json
from models.store.hub import fetch_file

# Fine-tuning leaves the vocabulary alone, so its size tells which stock tokenizer fits.
_STOCK_BY_SIZE = {
    51864: "openai/whisper-tiny.en",
    51865: "openai/whisper-tiny",
    51866: "openai/whisper-large-v3-turbo",
}


def read_tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    if ids := _token_ids(folder):
        return _rebuild(ids)
    stock = _STOCK_BY_SIZE[read_json(folder, "config.json")["vocab_size"]]
    return Tokenizer.from_file(str(fetch_file(stock, "tokenizer.json")))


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
