"""Reads the TOML files of words and phrases that lie beside a module, which is given by its `__file__`."""

import tomllib
from pathlib import Path
from typing import Any


def toml_beside(module: str, name: str | None = None) -> dict[str, Any]:
    """By default the file that has the module's own name."""
    path = Path(module).with_name(name) if name else Path(module).with_suffix(".toml")
    return tomllib.loads(path.read_text("utf-8"))


def words_by_language(module: str) -> dict[str, dict[str, Any]]:
    """The folder `words` has one file for each language, such as sv.toml."""
    paths = sorted(Path(module).with_name("words").glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}
