"""A crash between an utterance and the mark that was held back for it."""

import pytest

from dictation.document.entries import Details, Said, Spoken
from dictation.engines.engine import Engine
from dictation.export import Transcript
from dictation.journal.journal import Journal
from dictation.journal.store import Store
from dictation.session.recovery import transcribe_rest
from models.lineup import Lineup
from models.recogniser import Word, to_samples
from tests.stand_in import StandIn, recording, spoken, text_until


class Marking(StandIn):
    def __init__(self, following):
        super().__init__()
        self._following = following

    def transcribe(self, request):
        return [self._following] if request.horizon == 0 else super().transcribe(request)


@pytest.mark.parametrize(
    ("following", "mark"), [(Word("."), "."), (Word(".", probability=0.3), ""), (Word(" and"), "")]
)
async def test_the_lost_mark_is_heard_again_and_only_once(following, mark):
    words = tuple(Said(word.text, word.start, word.end, 1) for word in spoken() if word.end < to_samples(5.2))
    journal = Journal(folder := Store().create(Details(created=0, language="en", model="base")))
    journal.add_audio(recording()[: to_samples(5.2)])
    journal.end_take()
    journal.add(Spoken(words, to_samples(5)))
    journal.save()
    journal.close()
    for _ in range(2):
        await transcribe_rest(Engine(Lineup(Marking(following), None, 1), "en"), folder)
        assert Transcript.of(folder).text.strip() == text_until(5.2) + mark
