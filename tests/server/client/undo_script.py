"""Two people correct one text and take their corrections back. Both clients run this seeded script."""

import random

TEXT = "Rs. 50,000/- on 10.10.2010 to Rajan\n\nसाक्षी ने 100 said not"
_KEYS = "00015,an"  # Few, so that a typed letter often equals one that it replaces.


def undo_script(seed, rounds):
    """Steps of [person, "type", start, end, text], [person, "save"] and [person, "undo" or "redo", text]."""
    chance = random.Random(seed)
    original = TEXT.split(" ")
    steps = [[0, "type", 4, 10, "6"], *([0, "type", 5 + at, 5 + at, key] for at, key in enumerate("0,000"))]
    steps.append([0, "undo", TEXT])
    for _ in range(rounds):
        words, done = list(original), ([], [])
        for index in chance.sample(range(len(words)), 3):
            steps += _retyping(chance, person := chance.randrange(2), words, index)
            done[person].append(index)
        while any(done):
            person = chance.choice([each for each in (0, 1) if done[each]])
            index, corrected = done[person].pop(), " ".join(words)
            words[index] = original[index]
            steps.append([person, "undo", " ".join(words)])
            if chance.random() < 0.2:
                steps += [[person, "redo", corrected], [person, "undo", " ".join(words)]]
    return steps


def _retyping(chance, person, words, index):
    """Part of a word is selected, or erased key by key, and retyped. Saves fall anywhere."""
    word, offset = words[index], len(" ".join([*words[:index], ""]))
    start, end = sorted(chance.sample(range(len(word) + 1), 2)) if word.isascii() else (0, len(word))
    typed = "".join(chance.choices(_KEYS, k=chance.randint(0, 5)))
    typed = typed + "x" if chance.random() < 0.5 else "x" + typed
    words[index], at = word[:start] + typed + word[end:], offset + start
    keys = [[at + n, at + n, key] for n, key in enumerate(typed)]
    if word.isascii() and chance.random() < 0.4:
        keys[:0] = [[n - 1, n, ""] for n in range(offset + end, at, -1)]
    else:
        keys[0][1] = offset + end
    steps = []
    for key in keys:
        steps += [[person, "type", *key], *[[person, "save"]] * (chance.random() < 0.3)]
    return [*steps, [person, "save"]]
