"""The part of `scribe-live writer` that runs inside LibreOffice, with the standard library alone.

`connection` receives the command's messages, `session` decides where and when they are written, and `typist`
writes them. `ledger` and `pieces` map the server's offsets to places in the document.
"""
