"""Which models were trained to translate into English.

Weights do not say so, and a model that was not answers with fluent nonsense. Turbo and the English-only
models never learnt it, and fine-tuning on transcripts wears it away. So only a known model counts.
"""

from pathlib import Path

import regex

from models.checkpoint import read_json

_SIZE = r"(?:tiny|base|small|medium|large(?:-v[123])?)"
# A size, or a hub id or folder under the name that OpenAI or faster-whisper publishes it by.
_STOCK = regex.compile(rf"(?:^|(?:/|--)(?:faster-)?whisper-){_SIZE}(?:/snapshots/\w+)?$")
_PUBLISHERS = ("", "openai", "systran")


def trained_to_translate(name: str) -> bool:
    """`name` is canonical. A fine-tune's folder may say so itself, with Transformers' own setting."""
    path = Path(name)
    is_stock = bool(_STOCK.search(path.as_posix().lower()))
    if not path.is_absolute():
        return is_stock and path.parent.name.lower() in _PUBLISHERS
    task = read_json(path, "generation_config.json").get("task")
    return task == "translate" if task else is_stock
