"""Which models a dictation gets, and how they share the processor."""

import logging
from contextlib import suppress
from functools import partial

import msgspec

from models.conformer.recogniser import Conformer
from models.hardware import Share, seconds_for, usable_cores
from models.languages import Language, language_of, model_named
from models.recogniser import USUAL_CHUNK, Audio, Recogniser, Request
from models.store.adapters import BASES
from models.store.cache import SIZES, Prepared, canonical, find, prepare
from models.store.conformer import is_conformer
from models.store.hub import UnavailableError
from models.store.profile import read_profile
from models.whisper.recogniser import Whisper
from scribe_live.errors import ScribeError

log = logging.getLogger(__name__)

_SLOWEST_DRAFT = 0.6  # Seconds. Past this, a weaker drafting model serves the operator better.
# With a prefix, each token is decoded about five times, and a pass is needed every two seconds at least.
_DECODES, _PASSES_A_SECOND = 5, 0.5
_MOST_THREADS = 8  # More do not make one pass faster.


class Lineup(msgspec.Struct, frozen=True):
    final: Recogniser
    draft: Recogniser | None
    workers: int
    """How many final passes can run at once."""
    drafters: int = 1
    streams: bool = False
    """Whether the final model was trained on running speech, and so writes only words that have ended."""
    decodes_once: bool = False
    """Whether each stretch of speech is decoded once, at a pause, and not again and again as it grows."""


def default_model(language: str) -> str:
    """The language's usual model, unless only its fallback is on this machine. Nothing is fetched."""
    facts = language_of(language)
    return (
        facts.fallback if facts.fallback and not find(facts.model) and find(facts.fallback) else facts.model
    )


def is_unfit(model: str, language: str) -> bool:
    """Whether it is stock Whisper where only a fine-tune will do, or is smaller than the fallback."""
    facts, name = language_of(language), canonical(model)
    if name not in SIZES or facts.model in (*SIZES, *BASES):
        return False
    return not facts.fallback or _size_rank(name) < _size_rank(facts.fallback)


def _size_rank(size: str) -> int:
    """The versions of `large` rank alike."""
    return [each.partition("-")[0] for each in SIZES].index(size.partition("-")[0])


def choose_model(language: str, model: str | None = None) -> Prepared:
    """The model that writes the final text, fetched and converted if need be."""
    facts = language_of(language)
    if model:
        model = model_named(model, language)
        if is_unfit(model, language):
            log.warning("The model %s cannot write %s well. Use %s instead.", model, facts.name, facts.model)
        return prepare(model)
    if default_model(language) == facts.model:
        try:
            return prepare(facts.model)
        except UnavailableError as error:
            # An earlier release may have left the stock model here, and no checkpoint to merge an adapter
            # into.
            if facts.model in BASES and (stock := find(BASES[facts.model])):
                log.warning("%s Until then, %s writes %s, less well.", error, stock.name, facts.name)
                return stock
            if facts.model in (*SIZES, *BASES):
                raise
            if not facts.fallback:
                raise ScribeError(_no_model(facts)) from error
    log.warning(
        "%s is not on this machine, so %s writes %s, more slowly and less well. "
        "To get it: scribe-live models %s",
        *(facts.model, facts.fallback, facts.name, facts.model),
    )
    return prepare(str(facts.fallback))


def streams(model: Prepared) -> bool:
    return bool((profile := read_profile(model.folder)) and profile.streams)


def draft_models(final: Prepared, language: str) -> tuple[str, ...]:
    """The models that may draft for `final`, best first. None is larger than it."""
    facts = language_of(language)
    names = facts.streaming_drafts if streams(final) else facts.drafts
    return names[names.index(final.name) :] if final.name in names else names


def _no_model(facts: Language) -> str:
    return (
        f"No model that can write {facts.name} is on this machine, and none could be downloaded. "
        f"Fetch https://huggingface.co/{facts.model} on a connected computer, copy its folder here, "
        "and pass it as --model."
    )


def load_recogniser(prepared: Prepared, share: Share) -> Recogniser:
    return (Conformer if is_conformer(prepared.folder) else Whisper)(prepared, share)


def must_decode_once(final: Recogniser, language: str, part_of_machine: float = 1) -> bool:
    """Whether the model cannot go on from known words, or has no time to decode them several times."""
    cost = final.cost(language)
    work = cost.per_second * _DECODES + cost.fixed * _PASSES_A_SECOND
    return not final.takes_prefix or work * part_of_machine > 1


def for_recordings(final: Prepared) -> Lineup:
    """Passes side by side use the cores better than threads within one pass."""
    cores = usable_cores()
    workers = min(cores, 4)
    recogniser = load_recogniser(final, Share(workers, min(cores // workers, _MOST_THREADS)))
    return Lineup(recogniser, None, workers, decodes_once=not recogniser.takes_prefix)


def for_dictation(final: Prepared, language: str, sample: Audio) -> Lineup:
    """Load and warm the models. Trials tell which policy and drafting model this machine can keep up."""
    cores = usable_cores()
    trial = Request(audio=sample, language=language)
    draft_threads = min(max(cores // 3, 1), _MOST_THREADS)
    draft: Recogniser | None = _choose_draft_model(final, Share(1, draft_threads), trial)
    share = _share_of(cores, spare=draft_threads if draft else 0)
    recogniser = load_recogniser(final, share)
    once = not streams(final) and must_decode_once(recogniser, language, share.threads / cores)
    if once and share != _share_of(cores):  # Drafts then run only between passes, and need no core.
        del recogniser
        recogniser = load_recogniser(final, share := _share_of(cores))
    if once:
        cost = recogniser.cost(language)
        draft = draft or (recogniser if cost.real_time_factor * USUAL_CHUNK < _SLOWEST_DRAFT else None)
    else:
        recogniser.draft(trial)
    drafter = draft.name if draft else "none"
    log.info("Final text: %s. Drafts: %s. Running on %s.", final.name, drafter, recogniser.hardware)
    return Lineup(recogniser, draft, share.workers, streams=streams(final), decodes_once=once)


def _share_of(cores: int, spare: int = 0) -> Share:
    threads = min(max(cores - spare, 1), _MOST_THREADS)
    return Share(-(-cores // threads), threads)


def _choose_draft_model(final: Prepared, share: Share, trial: Request) -> Whisper | None:
    """The best draft model that is fast enough on this machine, or else the fastest."""
    draft = None
    for name in draft_models(final, trial.language):
        with suppress(UnavailableError):  # Drafts are optional, so a failed download is no error.
            draft = Whisper(prepare(name), share)
            job = partial(draft.draft, trial)
            if min(seconds_for(job, share.threads)[1] for _ in range(2)) < _SLOWEST_DRAFT:
                break
    return draft
