"""Audio in, document out. A word passes through the folders in this order:

audio/          captures it from a microphone or a recording.
recognition/    detects speech, finds the end of each utterance, and decides when the word is final.
formatting/     gives it its written form, or carries it out as a voice command.
document/       holds the text with its revisions, for corrections and undo.
journal/        stores the audio and every change on disk.
feedback/       scores it against a script or against the operator's corrections.
protocol/       defines the events that report it, and the operations that a client sends back.
export/         writes the finished text as ODT, DOCX, subtitles and other formats.

session/ joins these steps, for a live dictation and for a file. training_data/ turns stored dictations into
clips to train on, and evaluation/ transcribes a test set. day/ reads a cause list and keeps its state.
engines/ shares the loaded models among dictations. `vocabulary` reads a case's terms, `settings` the user's
defaults, and demo/ holds a synthetic recording.
"""
