"""`scribe-live doctor`: checks whether this computer is ready for dictation. Each imports only those below.

checkup   Runs the checks in order, and asks before a download or a reading.
reading   Dictates a passage without storing it, and scores it. `passages/` has one for each language.
model     Whether the language's model is here, fits in memory, loads, and keeps up.
sound     The microphone, its level, and playback.
computer  The settings, the fonts, LibreOffice and the disk.
findings  What a check gives, and how it is printed.
"""
