"""Reads the TOML files of words and patterns that stand beside a module. `module` is always its `__file__`."""

import tomllib
from pathlib import Path
from typing import Any


def read_toml(module: str, name: str) -> dict[str, Any]:
    return tomllib.loads((Path(module).parent / name).read_text("utf-8"))


def read_word_sets(module: str, name: str) -> dict[str, frozenset[str]]:
    return {kind: frozenset(words.split()) for kind, words in read_toml(module, name).items()}


def read_languages(module: str) -> dict[str, dict[str, Any]]:
    """Each file in the folder `words`, by its name: a language's code, or a word for what all languages share."""
    paths = sorted(Path(module).with_name("words").glob("*.toml"))
    return {path.stem: read_toml(module, f"words/{path.name}") for path in paths}


def language_code(tag: str) -> str:
    """The name of a language's file: "sv" for "sv-SE" and "SV_se"."""
    return tag.lower().replace("_", "-").partition("-")[0]
