import wave

import pytest

from models.audio import read_audio, to_pcm
from tests.support import RECORDING


@pytest.fixture(scope="session")
def sentence(tmp_path_factory):
    """The demo's first sentence: "PW1 is a teacher at the village school." """
    path = tmp_path_factory.mktemp("audio") / "sentence.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(to_pcm(read_audio(RECORDING)[: round(16_000 * 5.1)]))
    return path
