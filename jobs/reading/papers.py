"""Reads a file, a text or HTML. Readers are imported late, since the command line needs only the recipe here."""

from pathlib import Path

from schemas.papers import Paper


def read_paper(path: Path, name: str, cache: Path) -> Paper:
    """`name` is what the file is called in its pack, and `cache` the folder for downloads."""
    from jobs.reading import formats

    return formats.read_file(path, name, cache)


def read_text(text: str) -> Paper:
    from jobs.reading import plain

    return plain.read_text(text)


def read_html(html: str) -> Paper:
    from jobs.reading import web

    return web.read_html(html)
