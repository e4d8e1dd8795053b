"""The directives and categories in force: Kvarn's own, as the settings change them."""

from schemas.extraction import Extraction
from schemas.word_files import read_toml


def directives(settings: Extraction) -> dict[str, str]:
    written = read_toml(__file__, "directives.toml") | settings.directives
    return {name: text.strip() for name, text in written.items() if text.strip()}


def categories(settings: Extraction) -> dict[str, str]:
    return settings.categories or read_toml(__file__, "categories.toml")
