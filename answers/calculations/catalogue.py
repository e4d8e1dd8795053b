"""The calculations that there are: Kvarn's own, and the operator's, which are read anew at each call."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from pydantic import ValidationError

from answers.calculations.declaration import Calculation
from schemas.access import Grant
from schemas.errors import BadInputError, NotFoundError, SetupError, describe
from schemas.own_files import own_text, parsed
from schemas.settings import Settings


@dataclass
class Catalogue:
    """`broken` has the file and the cause, by name."""

    sound: dict[str, Calculation] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)


def calculations(settings: Settings, grant: Grant) -> dict[str, Calculation]:
    """An operator's file takes the place of a shipped one with its name, even when it is broken."""
    own = declared(settings)
    every = own.sound | {name: one for name, one in _shipped().items() if name not in own.sound | own.broken}
    return {name: one for name, one in every.items() if one.is_open_to(grant)}


def calculation(settings: Settings, grant: Grant, name: str) -> Calculation:
    """One that the grant does not reach looks like one that does not exist."""
    known = calculations(settings, grant)
    if found := known.get(name):
        return found
    if grant.sees_everything and (cause := declared(settings).broken.get(name)):
        raise SetupError(cause)
    raise NotFoundError(f"No calculation has that name. There are: {', '.join(known) or 'none'}.")


def broken_files(settings: Settings) -> list[str]:
    return list(declared(settings).broken.values())


def folder_of(settings: Settings) -> Path:
    return settings.calculations or settings.home / "calculations"


def declared(settings: Settings) -> Catalogue:
    folder, found = folder_of(settings), Catalogue()
    try:
        paths = _files(folder) if settings.calculations or folder.exists() else {}
    except OSError as error:
        return Catalogue(broken={"": f"The folder of calculations, {folder}, cannot be read: {error.strerror}."})
    for name, path in paths.items():
        try:
            found.sound[name] = _operators(name, own_text(path))
        except ValidationError as error:
            found.broken[name] = f"{path} is no calculation: {describe(error)}."
        except BadInputError as error:
            found.broken[name] = f"{path} {error}."
    return found


def _files(folder: Path) -> dict[str, Path]:
    """Editors and macOS leave hidden files beside the real ones."""
    paths = (path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".toml" and path.name[0] != ".")
    return {path.stem: path for path in paths}


@lru_cache(maxsize=1024)
def _operators(name: str, text: str) -> Calculation:
    """No file can open itself to a caller who does not see everything."""
    return Calculation.model_validate(parsed(text) | {"name": name, "kinds": []})


@cache
def _shipped() -> dict[str, Calculation]:
    files = _files(Path(__file__).parent / "shipped")
    return {name: Calculation(name=name, **tomllib.loads(path.read_text("utf-8"))) for name, path in files.items()}
