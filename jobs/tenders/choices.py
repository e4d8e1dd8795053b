"""The directives and categories in force: Kvarn's own, as the settings change them."""

import tomllib
from importlib.resources import files

from schemas.extraction import Extraction


def directives(settings: Extraction) -> dict[str, str]:
    return {name: text.strip() for name, text in (_own("directives") | settings.directives).items() if text.strip()}


def categories(settings: Extraction) -> dict[str, str]:
    return settings.categories or _own("categories")


def _own(name: str) -> dict[str, str]:
    return tomllib.loads(files("jobs.tenders").joinpath(f"{name}.toml").read_text("utf-8"))
