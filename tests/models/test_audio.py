import struct

import av
import numpy as np
import pytest

from models.audio import channels_in, stream_audio, to_pcm, to_wav
from scribe_live import ScribeError
from tests.scripted import encoded
from tests.stand_in import recording
from tests.support import SPEECH, needs_recordings

RATE = 16_000


@pytest.fixture
def speech():
    return recording()[: 6 * RATE]


def decode(path, content=None, **options):
    if content is not None:
        path.write_bytes(content)
    notices = []
    return np.concatenate(list(stream_audio(path, notify=notices.append, **options))), " ".join(notices)


def write_tracks(path, *tracks, default=0, delay=0):
    with av.open(str(path), "w") as container:
        layouts = [{1: "mono", 2: "stereo", 4: "quad"}[len(track)] for track in tracks]
        streams = [container.add_stream("flac", RATE, layout=layout) for layout in layouts]
        streams[default].disposition = av.stream.Disposition.default
        for stream, track, layout in zip(streams, tracks, layouts, strict=True):
            frame = av.AudioFrame.from_ndarray(np.stack(track), "fltp", layout)
            frame.sample_rate, frame.pts = RATE, delay * RATE * stream.index
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize("gains", [(1, -1), (1, 1), (0.5, -1), (0, 1), (0, 1, 0, -1), (1, -1, -1, 1)])
def test_channels_never_cancel(tmp_path, speech, gains):
    audio, notices = decode(write_tracks(tmp_path / "a.flac", [speech * gain for gain in gains]))
    assert audio.std() == pytest.approx(speech.std() * np.abs(gains).mean(), 0.01)
    assert not notices


def test_the_default_track_is_read_and_the_others_are_named(tmp_path, speech):
    path = write_tracks(tmp_path / "a.mkv", [speech / 4, speech / 2], [speech], default=1)
    audio, notices = decode(path)
    assert audio.std() == pytest.approx(speech.std(), 0.01)
    assert "channel 1 or 2" in notices
    assert channels_in(path) == 3
    assert decode(path, channel=2)[0].std() == pytest.approx(speech.std() / 2, 0.01)


@pytest.mark.parametrize(("format", "codec"), [("mp3", "mp3"), ("flac", "flac"), ("ogg", "libopus")])
def test_a_bad_sector_is_passed_over_and_reported(tmp_path, format, codec):
    content = bytearray(encoded(recording()[: 12 * RATE], format, codec))
    at, size = len(content) // 3, len(content) // 20
    content[at : at + size] = bytes(size)
    audio, notices = decode(tmp_path / f"a.{format}", content)
    assert len(audio) > 9.5 * RATE
    assert "damaged at 0:0" in notices


def test_a_track_that_starts_late_keeps_its_times(tmp_path, speech):
    audio, _ = decode(write_tracks(tmp_path / "a.mkv", [speech], [speech], delay=2), channel=2)
    assert len(audio) / RATE == pytest.approx(8, abs=0.05)
    assert not audio[:RATE].any()


def test_recordings_joined_at_two_rates_are_both_read(tmp_path, speech):
    halves = (encoded(speech, "adts", "aac", rate) for rate in (16_000, 48_000))
    audio, notices = decode(tmp_path / "a.aac", b"".join(halves))
    assert (len(audio) / RATE, notices) == (pytest.approx(12, abs=0.3), "")


def test_a_wav_is_read_past_a_stale_header_but_not_into_its_tags(tmp_path, speech):
    wav = to_wav(to_pcm(speech))
    for seconds in (0, 1):
        stale = wav[:40] + struct.pack("<I", 2 * RATE * seconds) + wav[44:]
        assert len(decode(tmp_path / "a.wav", stale)[0]) == len(speech)
    tagged = wav + b"JUNK" + struct.pack("<I", 9000) + b"x" * 9000
    assert len(decode(tmp_path / "a.wav", tagged)[0]) == len(speech)


@pytest.mark.parametrize("ending", ["mp3", "flac", "m4a", "ogg"])
@pytest.mark.parametrize("content", [b"", b"ID3"])
def test_an_empty_file_gets_one_message(tmp_path, ending, content, capfd):
    with pytest.raises(ScribeError, match=r"empty|no audio"):
        decode(tmp_path / f"a.{ending}", content)
    assert not capfd.readouterr().err


@needs_recordings
@pytest.mark.parametrize(
    ("name", "seconds", "notice"),
    [
        ("antiphase.flac", 4.5, ""),
        ("dtx.amr", 10.98, ""),
        ("hdr-short.wav", 8.25, ""),
        ("joined.mp3", 8.3, ""),
        ("one-bad-sector.mp3", 8.2, "damaged at 0:02"),
        ("second-default.mkv", 3.84, "2 sound tracks"),
        ("two-tracks.mp4", 4.5, "2 sound tracks"),
        ("zeros.mp3", 4.5, ""),
    ],
)
def test_awkward_files_are_read_to_their_end(name, seconds, notice):
    audio, notices = decode(SPEECH.parent / "awkward" / name)
    assert len(audio) / RATE == pytest.approx(seconds, abs=0.2)
    assert audio.std() > 0.005
    assert notice in notices if notice else not notices
