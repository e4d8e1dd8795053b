"""What the server itself tells a reader beside an answer. No note is made of a model's words, which nothing checks."""

import tomllib
from pathlib import Path

NOTES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def note(name: str, language: str, *values: object) -> str:
    return NOTES.get(language, NOTES["en"])[name].format(*values).strip()
