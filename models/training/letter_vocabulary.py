"""A vocabulary of single letters, for a script that the base model can only spell byte by byte.

Stock Whisper spends over two tokens on a Malayalam letter, and weighs 52,000 tokens at every step. With
one token a letter, and some 2,000 in all, it trains and writes several times faster. Every byte keeps a
token, so any text can still be written.
"""

import unicodedata
from collections.abc import Iterable

from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE

from models.store.tokenizer import token_list


def letter_vocabulary(
    stock: Tokenizer, size: int, letters: Iterable[str]
) -> tuple[Tokenizer, list[list[int]]]:
    """The new tokenizer, and for each of its tokens the stock ones whose embeddings it starts from."""
    old = token_list(stock, size)
    old_ids = {token: at for at, token in enumerate(old)}
    sources = {byte: [old_ids[byte]] for byte in sorted(pre_tokenizers.ByteLevel.alphabet())}
    speller = pre_tokenizers.ByteLevel(add_prefix_space=False)
    merges = []
    for letter in sorted(letters):
        ((spelt, _),) = speller.pre_tokenize_str(letter)
        for end in range(2, len(spelt) + 1):
            if spelt[:end] not in sources:
                merges.append((spelt[: end - 1], spelt[end - 1]))
                sources[spelt[:end]] = [old_ids[spelt[end - 1]]]
        if len(spelt) > 1:
            # Unicode's name for a letter ends in its sound, and the model knows that in Latin letters.
            sound = unicodedata.name(letter, "x").split()[-1].lower()
            sources[spelt] += stock.encode(sound, add_special_tokens=False).ids[:1]
    controls = old[old_ids["<|endoftext|>"] :]
    sources |= {token: [old_ids[token]] for token in controls}
    tokenizer = Tokenizer(BPE({token: at for at, token in enumerate(sources)}, merges))
    tokenizer.pre_tokenizer, tokenizer.decoder = speller, decoders.ByteLevel()
    tokenizer.add_special_tokens(controls)
    return tokenizer, list(sources.values())
