"""The names under which evaluation sets and manifests have each field. The first that a row has is used."""

# They come from scribe-eval, NeMo, Common Voice, Sarvam, FLEURS-RO and Hugging Face's audio folders.
COLUMNS = {
    "reference": ("text", "ground_truth", "reference", "transcription", "sentence", "transcript"),
    "hypothesis": ("pred_text", "asr_output", "hypothesis", "prediction"),
    "audio": ("audio", "audio_filepath", "audio_file", "audio_path", "file_name", "path", "file"),
    "language": ("language", "lang", "locale"),
    "source": ("source_dataset",),
    "domain": ("domain",),
    "context": ("context",),
    "original": ("source_text", "src"),
}
SPEAKER_COLUMNS = ("speaker", "speaker_id", "client_id")
"""Only training needs the speaker, so `evaluate --column` does not offer it."""
