"""Join the page's files into single responses, since a browser can send no token with an `import`."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
import regex

from models.languages import all_languages
from scribe_live.modes import MODES

_HERE = Path(__file__).parent
_REFERENCE = regex.compile(r'^(?:import|export) \{[^}]*\} from "(\.[^"]+)";\n', regex.MULTILINE)

_markup = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "markup"), autoescape=True, undefined=jinja2.StrictUndefined
)


@cache
def _joined(entry: str) -> str:
    """A module after all that it imports. They share one scope, so their top-level names must differ."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            source = path.read_text("utf-8")
            for reference in _REFERENCE.findall(source):
                add((path.parent / reference).resolve())
            sources[path] = _REFERENCE.sub("", source)

    add(_HERE / entry)
    return "\n".join(sources.values())


def client() -> str:
    return _joined("client/index.js")


def _parts(name: str) -> dict[str, str]:
    return {"script": _joined(f"app/{name}.js"), "style": _joined("markup/page.css")}


def page(language: str, owner: str) -> str:
    names = {code: facts.name for code, facts in all_languages().items() if facts.name}
    names.setdefault(language, language)
    return _markup.get_template("page.html").render(
        _parts("main"), languages=names, language=language, modes=MODES, owner=owner
    )


def sign_in(token: str) -> str:
    return _markup.get_template("sign-in.html").render(_parts("sign-in"), token=token)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def headers() -> dict[str, str]:
    """The same for both pages, since one turns into the other. `blob:` is for the audio."""
    main, sign_in_page = _parts("main"), _parts("sign-in")
    policy = [
        "default-src 'none'",
        f"script-src {_hash(main['script'])} {_hash(sign_in_page['script'])} blob:",
        f"style-src {_hash(main['style'])}",
        "connect-src 'self'",
        "img-src data:",
        "media-src blob:",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
    ]
    return {
        "Content-Security-Policy": "; ".join(policy),
        "Cache-Control": "no-store",
        "Cross-Origin-Opener-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
