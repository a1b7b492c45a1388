"""A Hugging Face dataset with the columns of FLEURS-RO, and a label."""

from datasets import Audio, ClassLabel, Dataset


def dataset(sounds, texts):
    audio = [{"bytes": sound, "path": f"{at}.wav"} for at, sound in enumerate(sounds)]
    table = Dataset.from_dict({"audio": audio, "transcription": texts, "domain": [1] * len(texts)})
    return table.cast_column("audio", Audio()).cast_column("domain", ClassLabel(names=["news", "legal"]))
