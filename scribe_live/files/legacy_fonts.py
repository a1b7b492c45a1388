"""Text typed in a font that draws Indic letters over Latin codes, and so holds no Indic text at all."""

from collections.abc import Sequence

import regex

from scribe_live.errors import ScribeError

LEGACY_FONT = regex.compile(
    r"kruti ?dev|devlys|chanakya|shusha|shivaji|walkman|shree-?(?:dev|lipi|kan|mal)|\b(?:DV|ML|KN)[BW]?-?TT|"
    r"\bFML-|^nudi(?!.*uni)|\bBRH ",
    regex.IGNORECASE,
)
# The commonest Hindi words, as their keys in Kruti Dev and DevLys.
_KRUTI_DEV_WORDS = regex.compile(
    r"gS|gSA|gSa|gSaA|esa|dk|dh|ds|dks|ls|us|vkSj|ij|Fkk|FkkA|Fkh|Fks|ugha|fd|;g|og|eSa|eSaus|x;k|fd;k|"
    r"gw¡|gw¡A|gwa|gwaA|Hkh|fy,|,d|/kkjk|U;k;ky;|vfHk;qDr|xokg|\}kjk|lk\{kh|dgk"
)
# Other words have marks or capitals inside them, or much k and j and no vowel.
_KRUTI_DEV_SHAPE = regex.compile(r"[a-z][;\]{}~][a-zA-Z]|[kjfs][A-Z]|^(?=[^aeiouy]{4,}$).*[a-z][kj]")
# Malayalam and Kannada fonts (ML-TT, Nudi) put their letters on accented letters and signs.
_LATIN_1 = regex.compile(r"[¡-ÿ]")
_SIGNS = regex.compile(r"[¡-¿Æ×÷ÐÞðþÀÃÄÅ]|\p{Ll}[À-Þ]")
_DIGIT = regex.compile(r"\d")
_SAMPLE = 2000


def legacy_font_error(subject: str, font: str) -> ScribeError:
    return ScribeError(
        f"{subject} was typed in a legacy font ({font}), which stores Latin codes in place of Indic letters. "
        "Convert it to Unicode, for example with a Kruti Dev to Unicode converter, and save it again."
    )


def refuse_legacy_text(text: str, subject: str) -> None:
    sample = text[:_SAMPLE]
    words = sample.split()
    # The commonest sign in Hindi, ा, is on the k.
    if sample.count("k") > 0.05 * len(sample) and _is_mostly(
        [_KRUTI_DEV_WORDS.fullmatch(word) or _KRUTI_DEV_SHAPE.search(word) for word in words]
    ):
        raise legacy_font_error(subject, "it looks like Kruti Dev")
    if (
        not sample.isascii()
        and len(_LATIN_1.findall(sample)) > max(3, 0.06 * len(sample))
        and _is_mostly([len(word) > 2 and _SIGNS.search(word) and not _DIGIT.search(word) for word in words])
    ):
        raise legacy_font_error(subject, "it looks like ML-TT or Nudi")


def _is_mostly(odd_words: Sequence[object]) -> bool:
    count = sum(map(bool, odd_words))
    return count >= max(2, 0.4 * len(odd_words))
