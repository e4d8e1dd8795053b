"""What the server itself tells a reader beside an answer. No note is made of a model's words, which nothing checks."""

from schemas.word_files import read_toml

NOTES: dict[str, dict[str, str]] = read_toml(__file__, "notes.toml")


def note(name: str, language: str, *values: object) -> str:
    return NOTES.get(language, NOTES["en"])[name].format(*values).strip()
