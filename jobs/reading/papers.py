"""The ways in. Readers are imported when first used, since the command line imports this package for its recipe."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from schemas.errors import BadInputError
from schemas.papers import Paper


def read_paper(path: Path, name: str, cache: Path) -> Paper:
    """`name` is what the file is called in its pack, and `cache` the folder for downloads."""
    from jobs.reading import formats

    with _named(name, stored_as=path.name):
        return formats.read_file(path, name, cache)


def read_text(text: str) -> Paper:
    from jobs.reading import plain

    with _named("the text"):
        return plain.read_text(text)


def read_html(html: str) -> Paper:
    from jobs.reading import web

    with _named("the HTML"):
        return web.read_html(html)


@contextmanager
def _named(name: str, stored_as: str = "") -> Iterator[None]:
    """Readers give only the cause, or name the file as it is stored."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{name} {str(error).removeprefix(f'{stored_as} ')}") from error
