"""The terminal front end. `cli` lists the commands.

commands/    One function for each command.
doctor/      The checks of `scribe-live doctor`.
options/     The options that several commands share.
output/      How results, progress, errors and help are printed.
screen/      The operator's full-screen editor.
libreoffice  Runs a dictation into LibreOffice Writer.
toggle       The socket through which `scribe-live toggle` pauses a dictation.
"""
