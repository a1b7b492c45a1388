"""Speech recognisers. This is the only package that knows CTranslate2.

store/      fetches a checkpoint, converts it and caches it.
whisper/    decodes with it, behind the small interface in `recogniser`.
conformer/  does the same with a Conformer-TDT, such as Koyal.
cluster/    runs the same recogniser on several machines, with Ray.
curation/   filters a corpus, and splits it into training and test sets.
training/   fine-tunes a model on those sets.

`audio` decodes audio files. `languages` lists each language's models, and `lineup` chooses among them for
the `hardware` at hand.
"""

import scribe_live  # noqa: F401  It switches off telemetry, which must come before onnxruntime is imported.
