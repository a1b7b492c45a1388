"""A Hugging Face dataset with the columns of FLEURS-RO."""

from datasets import Audio, Dataset


def dataset(sounds, texts):
    audio = [{"bytes": sound, "path": f"{at}.wav"} for at, sound in enumerate(sounds)]
    return Dataset.from_dict({"audio": audio, "transcription": texts}).cast_column("audio", Audio())
