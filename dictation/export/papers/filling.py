"""What filling a template means in both formats.

Jinja writes the fields that are text. For one that is paragraphs or tables it writes a marker, and the
paragraph that holds the marker is then replaced.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import regex
from jinja2 import StrictUndefined, Template, TemplateError, UndefinedError
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from dictation.export.papers.blocks import Block
from dictation.export.papers.content import Value
from scribe_live.errors import ScribeError

Element = Any
"""An lxml element."""
Writer = Callable[[list[Block]], list[Element]]

_EDGE = "\ufdd0"  # A noncharacter, which `printable` keeps out of all exported text.
_MARKER = regex.compile(f"{_EDGE}(\\w*){_EDGE}")
_SHOWN = ("}sectPr", "}drawing", "}pict", "}frame", "}page-number", "}fldChar", "}br")


class TemplateMistake(ScribeError):
    """Its message goes on from the template's name."""


def render(xml: str, values: Mapping[str, Value], line_break: str) -> str:
    """`line_break` is the format's XML for one. A field's name may be in any letter case."""
    context: dict[str, str] = {}
    for name, value in values.items():
        if isinstance(value, str):
            text = Markup(line_break).join(map(escape, value.replace("\t", " ").split("\n")))
        else:
            text = Markup(f"{_EDGE}{name}{_EDGE}" if value else "")
        context |= dict.fromkeys((name, name.upper(), name.capitalize(), name.title()), text)
    try:
        return _compiled(xml).render(context)
    except UndefinedError as error:
        raise TemplateMistake(f"names an unknown field: {error}. Use: {', '.join(values)}.") from None
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise TemplateMistake(f"has a mistake: {error}. Write each field like {{{{ case }}}}.") from None


def place_blocks(
    paragraphs: Iterable[Element], values: Mapping[str, Value], write: Writer
) -> dict[str, Element]:
    """Put blocks in the place of their markers, and give the last element of each field that was placed."""
    placed = {}
    for paragraph in list(paragraphs):
        names, last = _take_markers(paragraph), paragraph
        for name in filter(None, names):
            placed[name] = last = _insert(values[name], last, write)
        if names and _is_spare(paragraph):
            paragraph.getparent().remove(paragraph)
    return placed


def place_body(paragraphs: Iterable[Element], values: Mapping[str, Value], write: Writer) -> None:
    """No template may leave out the text, or hide its corrections."""
    placed = place_blocks(paragraphs, values, write)
    if "body" in placed and "corrections" not in placed:
        _insert(values["corrections"], placed["body"], write)
    elif values["body"] and "body" not in placed:
        raise TemplateMistake("has no {{ body }}. Type that in a paragraph of its own, where the text goes.")


def _insert(blocks: Value, last: Element, write: Writer) -> Element:
    assert not isinstance(blocks, str)
    for element in write(blocks):
        last.addnext(element)
        last = element
    return last


@lru_cache(maxsize=32)
def _compiled(xml: str) -> Template:
    """In a sandbox, since a template may come from anywhere. An empty field leaves an empty marker."""
    environment = SandboxedEnvironment(
        autoescape=True, undefined=StrictUndefined, finalize=lambda value: _EDGE * 2 if value == "" else value
    )
    return environment.from_string(xml)


def _take_markers(paragraph: Element) -> list[str]:
    names = []
    for text in paragraph.xpath(f"descendant::text()[contains(., '{_EDGE}')]"):
        node = text.getparent()
        holder = node.getparent() if text.is_tail else node
        if next(each for each in (holder, *holder.iterancestors()) if _is_paragraph(each)) is paragraph:
            names += _MARKER.findall(text.lower())  # Those in a text box wait for its own paragraphs.
            setattr(node, "tail" if text.is_tail else "text", _MARKER.sub("", text))
    return names


def _is_paragraph(element: Element) -> bool:
    return bool(element.tag.endswith(("}p", "}h")))


def _is_spare(paragraph: Element) -> bool:
    """It shows nothing, and its cell, header or section does not need it."""
    if paragraph.xpath("normalize-space()") or any(each.tag.endswith(_SHOWN) for each in paragraph.iter("*")):
        return False
    following, before = paragraph.getnext(), paragraph.getprevious()
    return following is not None or (before is not None and _is_paragraph(before))
