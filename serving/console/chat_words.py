"""What the chat page says in the reader's language."""

import re
import tomllib
from pathlib import Path

from pydantic import BaseModel


class Words(BaseModel):
    language: str
    greeting: str
    placeholder: str
    more_label: str
    more: str
    suggestions: list[str]


WRITTEN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
WORDS = {language: Words(language=language, **fields) for language, fields in WRITTEN.items()}


def words_for(languages: str) -> Words:
    """Of the first language that has any, in a list such as a browser's `sv-SE,sv;q=0.9,en;q=0.8`."""
    return next((WORDS[tag] for tag in re.split(r"\W", languages) if tag in WORDS), WORDS["en"])
