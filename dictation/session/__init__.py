"""One dictation from end to end, which joins recognition, formatting and the journal.

`core` is the logic, with `tail_formatter` and `replay`. `durable` adds the journal, and `live` adds the
threads and the `transcribers`. `recovery` finishes what a crash left. `offline` transcribes a file.
`append_only`, with `stable_prefix`, serves the protocols that cannot edit text once it is sent.
"""
