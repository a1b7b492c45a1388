"""What a rule writes: its template, filled from the matched fields and the house style."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from datetime import date
from decimal import Decimal

import regex

from dictation.formatting.style import Style

_FIELD = regex.compile(r"\{([\w.]+)(?::(\w+))?\}")
_ROMAN = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")

Fields = defaultdict[str, str]


class Templates:
    """Filling one raises ValueError for an impossible value, such as the thirtieth of February."""

    def __init__(self, style: Style, month_names: Sequence[str]) -> None:
        self._style = style
        self._filters: dict[str, Callable[[str], str]] = {
            "upper": str.upper,
            "lower": str.lower,
            "title": lambda text: regex.sub(
                r"\b(?!and\b|only\b)\p{Ll}", lambda first: first[0].upper(), text
            ),
            "roman": lambda text: "X" * (int(text) % 100 // 10) + _ROMAN[int(text) % 10],
            "ordinal": _ordinal,
            "month": lambda text: month_names[date(2000, int(text), 1).month - 1],
            "grouped": self._grouped,
        }

    def check(self, template: str, fields: Container[str]) -> None:
        for name, change in _FIELD.findall(template):
            is_setting = name.startswith("style.") and isinstance(getattr(self._style, name[6:], None), str)
            if not (is_setting or name in fields or name in ("said", "space")):
                raise ValueError(f"its pattern gives no {{{name}}}")
            if change and change not in self._filters:
                raise ValueError(f"`{change}` is none of {', '.join(self._filters)}")

    def fill(self, template: str, matched: Iterable[tuple[str, str]], said: str) -> str:
        fields: Fields = defaultdict(str, said=said, space=" ")
        for name, text in matched:
            fields[name] += text

        def value(found: regex.Match[str]) -> str:
            name, change = found.groups()
            text = self._in_style(name[6:], fields) if name.startswith("style.") else fields[name]
            return self._filters[change](text) if change else text

        return _FIELD.sub(value, template)

    def _in_style(self, setting: str, fields: Fields) -> str:
        template: str = getattr(self._style, setting)
        shown = fields.copy()
        match setting:
            case "date":
                day = date(int(fields["year"]), int(fields["month"]), int(fields["day"]))
                shown.update(d=str(day.day), dd=f"{day:%d}", m=str(day.month), mm=f"{day:%m}")
                shown.update(month=self._filters["month"](fields["month"]), yyyy=str(day.year))
            case "time":
                minutes = int(fields["minute"] or 0)
                hour, minute = divmod(int(Decimal(fields["hour"]) * 60) + minutes, 60)
                if hour > 24 or minutes > 59:
                    raise ValueError
                hour = hour or (12 if Decimal(fields["hour"]) else 0)  # A quarter to one is 12:45.
                shown.update(h=str(hour), hh=f"{hour:02}", mm=f"{minute:02}")
            case "money" | "own_money":
                amount = Decimal(fields["amount"]) + Decimal(fields["paise"] or 0) / 100
                shown["amount"] = self._grouped(str(amount))
                # The closing "/-" says that there are no paise.
                template = template.replace("/-", "") if amount % 1 else template
            case "witness":
                shown["dotted"] = "".join(f"{letter}." for letter in fields["letters"])
            case "case" if not fields["year"]:
                template = template.partition("{")[0] + "{number}"
            case "read_with":
                return template or fields["read_with"].lower()
        return template.format_map(shown)

    def _grouped(self, text: str) -> str:
        value = Decimal(text)
        if value >= 10**15 or value * 100 % 1:
            raise ValueError
        return self._style.grouped(int(value)) + (f".{int(value % 1 * 100):02}" if value % 1 else "")


def _ordinal(text: str) -> str:
    endings = {} if text[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
    return text + endings.get(text[-1:], "th")
