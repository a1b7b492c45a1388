"""Inverse text normalisation: from spoken forms to written ones, such as "section three not two" to 302.

The forms are data, in `languages/<code>/forms.toml`. `grammar` compiles their patterns and `templates` what
they write; `lexicon` holds one language's rules; `reader` tries them at a token, on top of `numbers`.
"""

from dictation.formatting.itn.lexicon import MIXED_IN, FormFile, Lexicon
from dictation.formatting.itn.reader import Reader

__all__ = ["MIXED_IN", "FormFile", "Lexicon", "Reader"]
