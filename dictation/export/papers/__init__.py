"""A dictation as a paper to sign: a template, with its named fields filled.

`content` works out each field's value as text or as `blocks`, with `appendix` and the `wording` of the
paper's language. `templates` chooses the court's own template, or one that is built from `layout.toml`.
`docx` and `odt` fill it, with what they share in `filling`.
"""
