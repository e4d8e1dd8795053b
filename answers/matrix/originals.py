"""Shows a requirement in the buyer's own file. A service opens PDFs only in the sandbox, and two at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Semaphore

from answers.matrix.desk import look
from answers.matrix.highlights import highlight_file
from answers.matrix.making import require_pack
from answers.matrix.pictures import Picture, draw
from jobs.reading import Sandbox
from schemas.errors import BadInputError, NotFoundError, UnavailableError
from schemas.papers import Box
from schemas.tenders import Matrix, PackClause
from store import packs
from store.files import copy_file
from store.packs import Original
from store.pool import Pool

PICTURES_KEPT = 64
CLAUSES_AROUND = 30
WAIT_SECONDS = 5

DRAWING = Sandbox(time_limit=15, memory_limit=2**30, idle_limit=300)
HIGHLIGHTING = Sandbox(time_limit=120, memory_limit=2 * 2**30)
TURNS = Semaphore(2)


@dataclass(frozen=True)
class Printed:
    """`boxes` are those of the page's requirements, by their position in the file."""

    page: int
    pages: int
    picture: Picture
    boxes: dict[int, list[Box]]


@dataclass(frozen=True)
class Written:
    """`fault` says why a PDF's page is not shown."""

    clauses: list[PackClause]
    fault: str | None = None

    @property
    def blocks(self) -> list[list[list[PackClause]]]:
        """A table's row is a block of cells, and any other paragraph a block of one."""
        rows = groupby(self.clauses, lambda clause: clause.cell[:2] if clause.cell else clause.paragraph)
        return [[list(part) for _, part in groupby(row, attrgetter("cell"))] for _, row in rows]


def setting_of(pool: Pool, clause: PackClause, page: int | None = None) -> Printed | Written:
    """The page that it starts on, or another of its file. Where there is none to show, the clauses around it."""
    with pool.connection() as connection:
        original = packs.pdf_original(connection, clause.pack, clause.file)
        around = packs.clauses_around(connection, clause, CLAUSES_AROUND)
        if not (original and clause.page):
            return Written(around)
        page = min(page or clause.page, original.pages)
        boxes = packs.boxes_on(connection, clause.document_id, page)
    try:
        picture = _picture(pool, original, page)
    except UnavailableError as error:
        return Written(around, str(error))
    return Written(around, picture) if isinstance(picture, str) else Printed(page, original.pages, picture, boxes)


def ids_in(matrix: Matrix, document_id: str) -> dict[int, str]:
    """By position. A renamed file's stored clauses get their old ids back only with the next edition."""
    return {clause.position: clause.id for clause in matrix.requirements if clause.document_id == document_id}


def page_picture(pool: Pool, pack: str, file: str, page: int) -> bytes:
    original = _original(pool, pack, file)
    if page > original.pages:
        raise NotFoundError(f"page: {file} ends with page {original.pages}.")
    if isinstance(picture := _picture(pool, original, page), str):
        raise BadInputError(picture)
    return picture.png


def write_highlighted(pool: Pool, pack: str, file: str, target: Path) -> None:
    original = _original(pool, pack, file)
    ids = ids_in(look(pool, pack).matrix, original.document_id)
    with pool.connection() as connection:
        printed = packs.printed_requirements(connection, original.document_id)
    requirements = [replace(clause, id=ids.get(clause.position, clause.id)) for clause in printed]
    with _opened(pool, original) as path:
        HIGHLIGHTING.call(partial(highlight_file, path, requirements, target))


def _original(pool: Pool, pack: str, file: str) -> Original:
    with pool.connection() as connection:
        require_pack(connection, pack)
        if original := packs.pdf_original(connection, pack, file):
            return original
    raise NotFoundError(f"file: no PDF called {file} has been read in {pack}.")


@lru_cache(PICTURES_KEPT)
def _picture(pool: Pool, original: Original, page: int) -> Picture | str:
    """Or why there is none, which is remembered too: a page that hangs is not tried at each click."""
    with _opened(pool, original) as path:
        try:
            return DRAWING.call(partial(draw, path, page))
        except BadInputError as error:
            return f"Page {page} cannot be shown: {error}."


@contextmanager
def _opened(pool: Pool, original: Original) -> Iterator[Path]:
    if not TURNS.acquire(timeout=WAIT_SECONDS):
        raise UnavailableError("Other PDFs are being drawn. Try again in a moment.")
    try:
        with NamedTemporaryFile(prefix="kvarn-") as copy:
            with pool.connection() as connection:
                copy_file(connection, original.document_id, original.sha256, copy)
            copy.flush()
            yield Path(copy.name)
    finally:
        TURNS.release()
