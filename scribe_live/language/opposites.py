"""Words whose exchange decides a case, such as "convicted" and "acquitted"."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from scribe_live.language.normalise import word_key
from scribe_live.language.registry import DATA, known_languages, read_data

# The name of a set of opposites, and the index of one of its sides.
Side = tuple[str, int]


class Opposites:
    """The sets of every language, and a court's own. `data/en/opposites.toml` explains how one is written."""

    def __init__(self, own: Iterable[str]) -> None:
        paths = [(code, "opposites.toml") for code in known_languages()]
        tables = [read_data(dict[str, str], *path) for path in paths if DATA.joinpath(*path).is_file()]
        self._listed: dict[str, list[Side]] = {}
        for table in (*tables, {line: line for line in own}):
            for name, line in table.items():
                for index, side in enumerate(line.split("|")):
                    for word in side.replace(",", " ").split():
                        self._listed.setdefault(word_key(word), []).append((name, index))
        self._stems = tuple(word[:-1] for word in self._listed if word.endswith("*"))
        self.sides = lru_cache(maxsize=1 << 15)(self._sides)

    def _sides(self, key: str) -> tuple[Side, ...]:
        """Where a word, or any word of a term, is listed. In each set, its longest stem counts."""
        found: dict[str, int] = {}
        for word in key.replace("-", " ").split():
            if word.startswith(self._stems):
                for end in range(1, len(word) + 1):
                    found.update(self._listed.get(word[:end] + "*", ()))
            found.update(self._listed.get(word.removesuffix("'s"), ()))
        return tuple(found.items())

    def exchanged(self, said: list[str], heard: list[str]) -> bool:
        """Whether a word of `said` came out as its opposite. A word that is only lost or added did not."""
        left = [side for key in said for side in self.sides(key)]
        # प्रति वादी is प्रतिवादी with a space in it.
        if not left or "".join(said) == "".join(heard).replace("-", ""):
            return False
        right = [side for key in heard for side in self.sides(key)]
        return any(
            _in_order(left, name) != _in_order(right, name) for name in dict(left).keys() & dict(right)
        )


def _in_order(sides: list[Side], name: str) -> list[int]:
    return [index for index, _ in groupby(index for each, index in sides if each == name)]


@lru_cache(maxsize=16)
def opposites(own: tuple[str, ...] = ()) -> Opposites:
    return Opposites(own)
