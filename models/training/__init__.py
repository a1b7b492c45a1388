"""Fine-tune Whisper on curated data. Only `network`, `student`, `loop` and `run` import PyTorch."""
