"""What the server itself tells a reader beside an answer. No note is made of a model's words, which nothing checks."""

from answers.data_files import toml_beside

NOTES: dict[str, dict[str, str]] = toml_beside(__file__)


def note(name: str, language: str, *values: object) -> str:
    return NOTES.get(language, NOTES["en"])[name].format(*values).strip()
