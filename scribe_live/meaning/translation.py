"""BLEU and COMET, for translations."""

import os
import shutil
import subprocess
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import msgspec

from scribe_live.errors import ScribeError

COMET_MODEL = "Unbabel/wmt22-comet-da"


class TranslationScore(msgspec.Struct, frozen=True):
    """The whole set's score, each row's, and the settings needed to repeat them."""

    score: float
    rows: list[float]
    signature: str


def _composed(texts: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", text) for text in texts]


def bleu(references: Sequence[str], hypotheses: Sequence[str]) -> TranslationScore:
    """sacreBLEU's score, from 0 to 100."""
    from sacrebleu.metrics.bleu import BLEU

    if not references:
        raise ScribeError("There are no translations to score. Give at least one row.")
    said, heard = _composed(references), _composed(hypotheses)
    corpus, sentence = BLEU(force=True), BLEU(effective_order=True)
    rows = [sentence.sentence_score(mine, [right]).score for right, mine in zip(said, heard, strict=True)]
    return TranslationScore(corpus.corpus_score(heard, [said]).score, rows, str(corpus.get_signature()))


class _Segment(msgspec.Struct):
    score: float = msgspec.field(name="COMET")


def comet_command() -> str:
    """COMET needs an older NumPy than we do, so it runs from an environment of its own."""
    if command := shutil.which(os.environ.get("SCRIBE_LIVE_COMET") or "comet-score"):
        return command
    raise ScribeError(
        "COMET's command `comet-score` was not found. Install it into an environment of its own, with "
        "`pip install unbabel-comet 'setuptools<81'`, and set SCRIBE_LIVE_COMET to the command's path."
    )


def comet(
    sources: Sequence[str], references: Sequence[str], hypotheses: Sequence[str], model: str = COMET_MODEL
) -> TranslationScore:
    """COMET's score, about 0 to 1. `sources` are the texts in the language that was spoken.

    `model` is a hub id, or the path of a .ckpt file.
    """
    if not all(source.strip() for source in sources):
        raise ScribeError("COMET needs each row's text in the language that was spoken. Add that column.")
    texts = {"sources": sources, "references": references, "translations": hypotheses}
    command = [comet_command(), "--model", model, "--gpus", "0", "--quiet", "--only_system"]
    with TemporaryDirectory() as folder:
        for name, rows in texts.items():
            lines = "".join(" ".join(row.split()) + "\n" for row in _composed(rows))
            (path := Path(folder, name)).write_text(lines, "utf-8")
            command += [f"--{name}", str(path)]
        command += ["--to_json", str(scores := Path(folder, "scores.json"))]
        # Our own packages' folders must not come before those of its environment.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        ran = subprocess.run(command, capture_output=True, env=environment, check=False)
        if ran.returncode or not scores.exists():
            reason = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
            raise ScribeError(
                f"COMET failed with the model {model} ({reason}). Go online once, or give its .ckpt file."
            )
        (segments,) = msgspec.json.decode(scores.read_bytes(), type=dict[str, list[_Segment]]).values()
    found = [segment.score for segment in segments]
    return TranslationScore(fmean(found), found, model)
