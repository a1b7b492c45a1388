"""BLEU and COMET, for translations."""

import unicodedata
from collections.abc import Sequence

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


def comet(
    sources: Sequence[str], references: Sequence[str], hypotheses: Sequence[str], model: str = COMET_MODEL
) -> TranslationScore:
    """COMET's score, about 0 to 1. `sources` are the texts in the language that was spoken.

    `model` is a hub id, or the path of a .ckpt file.
    """
    if not all(source.strip() for source in sources):
        raise ScribeError("COMET needs each row's text in the language that was spoken. Add that column.")
    try:
        from comet import download_model, load_from_checkpoint
    except ImportError:
        raise ScribeError(
            "COMET is not installed. In the project's folder, run: pip install '.[comet]'"
        ) from None
    try:
        scorer = load_from_checkpoint(model if model.endswith(".ckpt") else download_model(model))
    except Exception as error:  # COMET raises plain Exception and KeyError for a model it cannot find.
        raise ScribeError(
            f"Cannot load the COMET model {model} ({error}). Go online once, or give its .ckpt file."
        ) from None
    texts = zip(_composed(sources), _composed(references), _composed(hypotheses), strict=True)
    rows = [{"src": source, "ref": reference, "mt": hypothesis} for source, reference, hypothesis in texts]
    found = scorer.predict(rows, batch_size=8, gpus=0, progress_bar=False)
    return TranslationScore(float(found.system_score), [float(each) for each in found.scores], model)
