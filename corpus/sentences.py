"""The texts to synthesise: sentences from our grammar, and from real judgments."""

import tomllib
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from random import Random

import regex
from breame.spelling import get_british_spelling

from corpus import spoken_numbers
from dictation.formatting.terms import ordinary_words

GRAMMAR = Path(__file__).with_name("grammar")
_SLOT = regex.compile(r"\{(\w+)\}")
_CHOICE = regex.compile(r"\[([^\[\]]*)\]")
_ONSETS = "k k kh g ch j t th th d dh n n p b bh m m y r r l v v sh s s h pr kr sr".split()
_VOWELS = "a a a a a a i i ee u oo e o".split()
_NAME_ENDINGS = "n m sh th l r ppa mma ni ka ja thi raj nath esh ndra deep kutty ram wati".split()
_PLACE_ENDINGS = "pur puram nagar halli kode kara gaon abad palli kulam garh pet ganj ssery".split()
# Words whose American spelling is also a British word with another meaning, or is the one that courts use.
_KEPT_SPELLINGS = {"judgment", "judgments", "check", "checks", "checked", "checking", "story", "stories"}
_KEPT_SPELLINGS |= {
    "draft",
    "drafts",
    "jail",
    "jailed",
    "practice",
    "tire",
    "tires",
    "program",
    "curb",
    "meter",
}
_KEPT_SPELLINGS |= {
    "ton",
    "tons",
    "gram",
    "grams",
    "filter",
    "license",
    "licensed",
    "disk",
    "connection",
    "tranquility",
}
_AUXILIARIES = {
    "is",
    "was",
    "are",
    "were",
    "has",
    "have",
    "had",
    "did",
    "does",
    "shall",
    "will",
    "could",
    "can",
}
_NUMBER_WORDS = {
    word for number in (*range(100), 100_000, 11_100) for word in spoken_numbers.cardinal(number).split()
}


def in_british_spelling(text: str) -> str:
    def respell(match: regex.Match[str]) -> str:
        word = match[0]
        british = word.lower() if word.lower() in _KEPT_SPELLINGS else get_british_spelling(word.lower())
        return word if british == word.lower() else british.capitalize() if word[0].isupper() else british

    return regex.sub(r"\p{L}+", respell, text)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#")]


class Sentences:
    def __init__(self, court_text: Path, random: Random) -> None:
        self._random = random
        self._templates = lines_of(GRAMMAR / "sentences.txt")
        self._ordinary_words = [word for word in sorted(ordinary_words()) if word.isalpha() and len(word) > 3]
        self._slots = tomllib.loads((GRAMMAR / "slots.toml").read_text("utf-8"))
        self._words = [word for word in _first_column(court_text / "words.tsv") if len(word) > 3]
        self._phrases = [phrase.split() for phrase in _first_column(court_text / "phrases.tsv")]
        self._next_words = defaultdict(list)
        for *first_three, fourth in self._phrases:
            self._next_words[tuple(first_three)].append(fourth)
        self.judgments = [
            sentence
            for path in sorted((court_text / "supreme-court").iterdir())
            for line in path.read_text("utf-8").splitlines()
            for sentence in _speakable(line, random)
        ]

    def in_turn(self, sentences: list[str]) -> Callable[[], str]:
        """Gives each sentence once before any comes again."""
        return cycle(self._random.sample(sentences, len(sentences))).__next__

    def varied(self, sentence: str) -> str:
        """Now and then a word is swapped, or a "not" comes or goes, so that no sentence can be recited."""
        random, words = self._random, sentence.split()
        places = [
            at
            for at, word in enumerate(words)
            if word.isalpha() and word.islower() and word not in _NUMBER_WORDS
        ]
        verbs = [at for at, word in enumerate(words[:-2]) if word in _AUXILIARIES]
        if places and random.random() < 0.2:
            words[random.choice(places)] = in_british_spelling(random.choice(self._words))
        elif verbs and random.random() < 0.15:
            after = random.choice(verbs) + 1
            words[after : after + 1] = [] if words[after] == "not" else ["not", words[after]]
        return " ".join(words)

    def dictated(self) -> str:
        """A sentence of the grammar. Some speakers say their punctuation."""
        random = self._random
        text = capitalised(self._expand(random.choice(self._templates)))
        text = regex.sub(r"\.\.$", ".", text)
        if random.random() < 0.12 and len(text.split()) > 3:
            if "bracket" not in text and "quote" not in text and "colon" not in text:
                text = text.replace(", ", ", comma, ")
            spoken = ", question mark." if text.endswith("?") else ", full stop."
            text = (text if text.endswith(".m.") else text[:-1]) + spoken
        if text.endswith("?") and random.random() < 0.5:
            return f"{random.choice(['Question', 'Question', 'Court question'])}. {text}"
        if text.startswith(("I ", "Yes", "No", "It is", "There was")) and random.random() < 0.15:
            return f"Answer. {text}"
        commands = ["New paragraph", "New paragraph", "Scratch that", "New line", "Next paragraph"]
        return f"{text} {random.choice(commands)}." if random.random() < 0.06 else text

    def common_phrases(self) -> str:
        """Runs of words that trial courts often write, chained for as long as they overlap."""
        words = list(self._random.choice(self._phrases))
        while len(words) < 16 and (following := self._next_words.get(tuple(words[-3:]))):
            words.append(self._random.choice(following))
        return capitalised(in_british_spelling(" ".join(words))) + "."

    def word_list(self) -> str:
        """Words with no sentence around them, which only listening can tell apart."""
        words = self._random.sample(
            self._random.choice([self._words, self._ordinary_words]), self._random.randint(1, 8)
        )
        return capitalised(in_british_spelling(" ".join(words))) + "."

    def _expand(self, template: str) -> str:
        text = _CHOICE.sub(lambda match: self._random.choice(match[1].split("|")), template)
        return _SLOT.sub(lambda match: self.fill(match[1]), text)

    def fill(self, slot: str) -> str:
        random = self._random
        if slot[0].isupper():
            return capitalised(self.fill(slot.lower()))
        if slot in spoken_numbers.SLOTS:
            return spoken_numbers.SLOTS[slot](random)
        if slot in ("made_up_name", "made_up_place"):
            stem = "".join(
                random.choice(_ONSETS) + random.choice(_VOWELS) for _ in range(random.choice([1, 2, 2]))
            )
            return capitalised(stem + random.choice(_NAME_ENDINGS if "name" in slot else _PLACE_ENDINGS))
        if slot in ("spelt", "spelt_name"):
            name = self.fill("first").split()[0]
            letters = " ".join(name.upper())
            return (
                letters
                if slot == "spelt"
                else f"{name}, {random.choice(['spelt', 'that is', 'spell'])} {letters}."
            )
        if slot == "word":
            return random.choice(self._words)
        return self._expand(random.choice(self._slots[slot].split("|")))


def _first_column(path: Path) -> list[str]:
    return [line.split("\t")[0] for line in path.read_text("utf-8").splitlines()[1:]]


def _speakable(line: str, random: Random) -> list[str]:
    """The sentence as it would be read out, or only its clauses that have no citation or odd mark."""
    text = regex.sub(r"(?<=[,;])(?=\p{L})", " ", line.strip().replace('"', "")).replace(";", ",")
    text = regex.sub(
        r"\b(?:[Ss]ection|s\.) ?(\d{1,3})\b",
        lambda m: f"Section {spoken_numbers.any_way(int(m[1]), random)}",
        text,
    )
    text = regex.sub(
        r"(?<= )(1[89]\d\d|20[01]\d)(?=[ ,]|\.$)",
        lambda m: spoken_numbers.year(int(m[1]), int(m[1]), random),
        text,
    )
    text = regex.sub(r"(?<= )\d{1,3}(?= |, |\.$)", lambda m: spoken_numbers.cardinal(int(m[0])), text)
    clauses = (
        [text] if _is_speakable(text) else [capitalised(part.rstrip(".")) + "." for part in text.split(", ")]
    )
    return [in_british_spelling(clause) for clause in clauses if _is_speakable(clause)]


def _is_speakable(text: str) -> bool:
    is_plain = regex.fullmatch(r"[A-Z](?:[A-Za-z]|(?<=\w)['-](?=\w)|,? )+[a-z]{3}[.?]", text)
    return bool(is_plain) and 7 <= len(text.split()) <= 45
