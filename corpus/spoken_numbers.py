"""Random numbers, in the words that people say them in court."""

from collections.abc import Callable
from random import Random

from num2words import num2words

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_COMMON_PROVISIONS = (
    "302 304 304A 304B 306 307 308 313 323 324 325 326 341 354 354A 363 366 376 379 380 392 406 409 420 "
    "427 447 448 452 465 468 471 498A 504 506 509 120B 143 147 148 149 34 201 279 337 338 294 138 139 118 "
    "125 144 151 154 156 161 164 173 200 202 207 227 235 248 255 256 311 319 320 357 374 397 428 437 438 "
    "439 482 65B 27 9 "
).split()


def cardinal(number: int, with_and: bool = True) -> str:
    words = num2words(number, lang="en_IN").replace("-", " ").replace(",", "")
    return words if with_and else words.replace(" and ", " ")


def in_pairs(number: int, random: Random) -> str:
    """498 as "four ninety eight", 302 as "three not two", and 1998 as "nineteen ninety eight"."""
    hundreds, rest = divmod(number, 100)
    if not hundreds or not rest:
        return cardinal(number)
    zero = random.choice(["not", "oh", "zero"] if hundreds < 10 else ["oh", "zero"])
    return f"{cardinal(hundreds)} {zero + ' ' if rest < 10 else ''}{cardinal(rest)}"


def any_way(number: int, random: Random) -> str:
    way = random.random()
    if way < 0.55:
        return in_pairs(number, random)
    if way < 0.65 and number > 99:
        return " ".join(_DIGITS[int(digit)] for digit in str(number))
    return cardinal(number, random.random() < 0.7)


def digits(count: int, random: Random) -> str:
    """Repeated digits are the ones that get miscounted, so they are made common."""
    zero, words = random.choice(["zero", "zero", "zero", "oh"]), []
    while count > 0:
        digit = random.choice([zero, zero, *_DIGITS[1:]])
        run = min(random.choice([1, 1, 1, 1, 2, 2, 3, 4]), count)
        grouped = run in (2, 3) and random.random() < 0.35
        words += [["double", "triple"][run - 2], digit] if grouped else [digit] * run
        count -= run
    return " ".join(words)


def amount(random: Random) -> str:
    if random.random() < 0.04:
        return f"{cardinal(random.randint(1, 9))} and a half {random.choice(['lakh', 'lakhs', 'crore'])}"
    significant = random.choice([1, 1, 2, 2, 2, 3, 3, 4, 6])
    length = max(random.choice([3, 4, 4, 5, 5, 5, 6, 6, 6, 7, 7, 8]), significant)
    number = random.randrange(10 ** (significant - 1), 10**significant) * 10 ** (length - significant)
    words = cardinal(number, random.random() < 0.6)
    if random.random() < 0.3 and not words.startswith("one "):
        words = words.replace("lakh", "lakhs").replace("crore", "crores")
    return words + (f" and {cardinal(random.randint(5, 95))} paise" if random.random() < 0.01 else "")


def sum_said_twice(random: Random) -> str:
    said = amount(random)
    return f"rupees {said}, open bracket, rupees {said} only, close bracket"


def year(first: int, last: int, random: Random) -> str:
    number = random.randint(first, last)
    if 2000 <= number < 2010 or (number > 2000 and random.random() < 0.35):
        return cardinal(number, random.random() < 0.6)
    return in_pairs(number, random)


def provision(random: Random) -> str:
    if random.random() < 0.6:
        written = random.choice(_COMMON_PROVISIONS)
    else:
        written = str(random.randint(1, random.choice([60, 530]))) + random.choice([*"AABCD", *[""] * 30])
    number = written.rstrip("ABCD")
    return f"{any_way(int(number), random)} {written[len(number) :]}".strip()


def clock(hours: int, random: Random) -> str:
    minutes = random.choice([0, 0, 15, 30, 30, 30, 45, random.randrange(10, 60, 5), random.randint(10, 59)])
    return cardinal(random.randint(1, hours)) + (f" {cardinal(minutes)}" if minutes else "")


def vehicle(random: Random) -> str:
    state = random.choice(["KL", "KA", "TN", "MH", "UP", "DL", "AP", "RJ"])
    series = " ".join(random.sample("ABCDEFGHJKLMNPQRSTUVWXYZ", random.randint(1, 2)))
    return f"{state} {digits(2, random)} {series} {digits(4, random)}"


def _between(first: int, last: int) -> Callable[[Random], str]:
    return lambda random: cardinal(random.randint(first, last))


SLOTS: dict[str, Callable[[Random], str]] = {
    "tiny": _between(1, 6),
    "small": _between(2, 19),
    "hour": _between(1, 12),
    "month_number": _between(1, 12),
    "day": _between(1, 28),
    "age": _between(18, 85),
    "order": _between(1, 47),
    "count": lambda random: cardinal(random.randint(11, random.choice([40, 99, 99, 600]))),
    "case_number": lambda random: any_way(random.randint(1, random.choice([99, 999, 999, 9999])), random),
    "article": lambda random: any_way(
        random.choice([14, 15, 19, 20, 21, 22, 32, 136, 142, 226, 227]), random
    ),
    "ordinal": lambda random: num2words(random.randint(1, 31), to="ordinal").replace("-", " "),
    "year": lambda random: year(random.choice([1985, 2005, 2015]), 2032, random),
    "old_year": lambda random: year(random.choice([1850, 1950]), 1999, random),
    "clock": lambda random: clock(12, random),
    "hours": lambda random: clock(23, random),
    "digits": lambda random: digits(random.randint(4, 12), random),
    "cheque": lambda random: digits(6, random),
    "phone": lambda random: f"{random.choice(_DIGITS[6:])} {digits(9, random)}",
    "amount": amount,
    "money_twice": sum_said_twice,
    "provision": provision,
    "vehicle": vehicle,
}
