"""From audio to final words.

`vad` finds speech, and `endpointing` groups it into utterances. For a stream, `streaming` runs a `policy`:
`commit_policy` (with `windows`, `partials` and `pause_punctuation`) or `chunk_policy`, as `modes` chooses.
For a file, `batch` decodes whole `chunks`.
"""
