"""Number words in Latin letters, as the translit mode writes them."""

from functools import cache, lru_cache

import regex

from scribe_live.numbers.lexicon import lexicon

_SAME_SOUNDS = {"aa": "a", "ee": "i", "oo": "u", "z": "j", "w": "v"}
_SPELLING = regex.compile("|".join(_SAME_SOUNDS))


def _loose(latin: str) -> str:
    return _SPELLING.sub(lambda found: _SAME_SOUNDS[found[0]], latin)


@cache
def _by_sound(language: str) -> dict[str, str]:
    # Most texts never need the spelling rules.
    from scribe_live.scripts import sound_out

    data = lexicon(language).data
    tables = (data.ordinals, data.adjusters, data.scales, data.values)
    words = [word for table in tables for listed in table.values() for word in listed.split()]
    return {_loose(sound_out(word)): word for word in words}


@lru_cache(maxsize=1 << 14)
def in_own_script(key: str, language: str) -> str:
    """सौ for "sau". Any word that is no listed number word comes back as it is."""
    if language == "en" or not (key.isascii() and key.isalpha()):
        return key
    return _by_sound(language).get(_loose(key), key)
