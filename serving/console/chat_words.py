"""What the chat page says in the reader's language."""

import re

from pydantic import BaseModel

from schemas.word_files import read_toml


class Words(BaseModel):
    language: str
    greeting: str
    placeholder: str
    more_label: str
    more: str
    suggestions: list[str]


WORDS = {
    language: Words(language=language, **fields) for language, fields in read_toml(__file__, "chat_words.toml").items()
}


def words_for(languages: str) -> Words:
    """Of the first language that has any, in a list such as a browser's `sv-SE,sv;q=0.9,en;q=0.8`."""
    return next((WORDS[tag] for tag in re.split(r"\W", languages) if tag in WORDS), WORDS["en"])
