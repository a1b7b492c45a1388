"""Fetch a checkpoint, convert it to CTranslate2 if it is a Whisper, and keep it in the cache."""
