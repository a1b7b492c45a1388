"""The operator's screen. It gets its text through the WebSocket client, as any drafting tool does.

`run` opens it, `app` routes events and keys, and `actions` and `editing` carry the keys out, with `finding`
and `read_back`. `home` opens on
the `day` page, and `calling` moves from case to case.

widgets/  The panes, bars and dialogs. They only draw.
state/    The text, the cursor, the unsaved typing and the status message.
layout/   The width of text in terminal cells, and line wrapping.
"""
