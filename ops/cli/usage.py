"""Arguments that are refused as wrong usage, with exit status 2."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from schemas.errors import BadInputError, describe


@contextmanager
def reading_arguments(prefix: str = "") -> Iterator[None]:
    """`prefix` goes before the message. With "--", a message that starts with a field's name names the option."""
    from pydantic import ValidationError

    try:
        yield
    except BadInputError as error:
        raise typer.BadParameter(f"{prefix}{error}") from None
    except ValidationError as error:
        raise typer.BadParameter(prefix + describe(error)) from None


def in_a_folder(path: Path | None) -> Path | None:
    """Found out before a model has spent minutes on the answer."""
    if path and not path.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {path.parent}")
    return path
