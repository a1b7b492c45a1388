"""The manual points only at pages, files, commands and options that exist."""

import re
from pathlib import Path

import pytest
import typer.main

from tui.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```.*?^```$", re.DOTALL | re.MULTILINE)
SOURCE_PATH = re.compile(
    r"(?<![\w/.-])(?:scribe_live|models|dictation|server|tui|tests|benchmarks|integrations|docs|\.ci)/[\w./-]*"
)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
PROGRAM = typer.main.get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def code(page):
    """Each line of the fenced blocks, and each span in backticks."""
    lines = [line for block in FENCED.findall(page.read_text("utf-8")) for line in block.splitlines()]
    return lines + re.findall(r"`([^`]+)`", prose(page))


def links(page):
    """Each relative link, as the file and the anchor in it."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def subcommands(command):
    return getattr(command, "commands", {})


def options(command):
    """Those of the command and of all the commands under it."""
    own = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    return own.union({"--help"}, *map(options, subcommands(command).values()))


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


@each_page
def test_source_paths_exist(page):
    paths = {path for text in code(page) for path in SOURCE_PATH.findall(text)}
    assert [path for path in paths if not (ROOT / path).exists()] == []


@each_page
def test_commands_and_options_exist(page):
    for text in code(page):
        if call := re.search(r"(?:^|\| |bin/|: |--no_python )scribe-live (.*)", text):
            command, words = PROGRAM, call[1].split(" #")[0].split()
            while subcommands(command) and words and re.fullmatch(r"[a-z]+", words[0]):
                assert words[0] in subcommands(command), text
                command = subcommands(command)[words.pop(0)]
            assert set(OPTION.findall(" ".join(words))) <= options(command), text
        elif text.startswith("--") or text.split(" ")[0] in subcommands(PROGRAM):
            assert set(OPTION.findall(text)) <= options(PROGRAM), text


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}
