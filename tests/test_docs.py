"""The manual names only what exists: pages, headings, files, commands, options and settings."""

import re
import tomllib
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from ops.cli.app import app
from schemas.settings import Settings

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
KVARN = typer.main.get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inlines(page):
    return [inline for block in blocks(page) for inline in block.children or []]


def code(page):
    """The lines of each block that names a language, and each span."""
    fenced = [line for block in blocks(page) if block.info for line in block.content.splitlines()]
    return fenced + [inline.content for inline in inlines(page) if inline.type == "code_inline"]


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    targets = [inline.attrs.get("href") or inline.attrs.get("src") for inline in inlines(page)]
    relative = [target.partition("#") for target in targets if target and "://" not in target]
    return [((page.parent / file).resolve() if file else page.resolve(), anchor) for file, _, anchor in relative]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = blocks(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(command=KVARN, name="kvarn"):
    yield name, command
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def options(command):
    """The spellings of each, such as --wait and --no-wait."""
    return [{*option.opts, *option.secondary_opts} for option in command.params if option.param_type_name == "option"]


def unknown_words(arguments):
    command = KVARN
    for word in arguments.split():
        if word.startswith("-"):
            if word not in {"--help"}.union(*options(command)):
                yield word
        elif hasattr(command, "commands") and re.fullmatch(r"[a-z-]+", word):
            if word not in command.commands:
                yield word
                return
            command = command.commands[word]


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} - {file for file, _ in links(README)} == set()


@each_page
def test_named_source_files_exist(page):
    folders = "|".join(package.parent.name for package in ROOT.glob("*/__init__.py"))
    paths = [span for span in code(page) if re.fullmatch(rf"({folders}|tests|benchmarks)/[a-z_/.]*", span)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


@each_page
def test_named_commands_and_options_exist(page):
    unquoted = [re.sub(r"""'[^']*'|"[^"]*"|[][]""", " ", line) for line in code(page)]
    call = r"(?:^|(?:[$(`|&;]|\./run|--|=\S+|http) ?)kvarn ([^|&;#>)`]+)"
    called = [arguments for line in unquoted for arguments in re.findall(call, line)]
    assert [(arguments, word) for arguments in called for word in unknown_words(arguments)] == []


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(line for page in PAGES if page.name != "CHANGELOG.md" for line in code(page))
    named = set(re.findall(r"(?<![\w-])--?[a-z-]+", manual))
    assert [name for name, _ in commands() if name not in manual] == []
    assert [(name, option) for name, command in commands() for option in options(command) if not option & named] == []


def test_examples_of_settings_are_accepted():
    examples = [tomllib.loads(block.content) for page in PAGES for block in blocks(page) if block.info == "toml"]
    of_settings = [example for example in examples if example.keys() <= Settings.model_fields.keys()]
    assert len(examples) - len(of_settings) == 2, "only a calculation and a suite of expectations are no settings"
    for example in of_settings:
        Settings(**example)
