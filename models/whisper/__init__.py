"""Whisper on CTranslate2: its tokens, its decoding and the guards against hallucination."""
