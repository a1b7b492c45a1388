"""Number words and negations. `lexicon` reads one word, `parser` a number, and `figures` a text."""

from scribe_live.language.negation import is_negation
from scribe_live.numbers.parser import Digits, Number, is_number_word, parse_digits, parse_number

__all__ = ["Digits", "Number", "is_negation", "is_number_word", "parse_digits", "parse_number"]
