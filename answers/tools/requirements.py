"""The requirements of a tender pack, or the packs."""

from typing import Annotated, ClassVar

from pydantic import Field

from answers.clipping import clipped
from answers.matrix.rows import place
from answers.resources import Resources
from answers.tools.arguments import Arguments, Choices, Offset, at_most
from answers.tools.citations import stretch
from answers.tools.results import Result, blurb, fitting, label, paging, read_on
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import BadInputError, NotFoundError
from schemas.kinds import Kind
from schemas.sources import Source
from schemas.tenders import Phase, Strength
from store import packs
from store import research as store
from store.database import Connection

MOST_REQUIREMENTS = 50
LONGEST_REQUIREMENT = 3000
UNREAD_NAMED = 3


class Asked(Arguments):
    other_names: ClassVar = {"q": "query", "name": "pack"}

    pack: str = Field("", description="The pack's name. Leave it out to list the packs.")
    query: str = Field("", max_length=500, description="Words, or parts of words, that must all occur.")
    category: list[str] = Field([], description="Such as deadline, qualification, price, insurance or penalty.")
    strength: Annotated[list[Strength], Choices] = Field([], description="How firmly it is required.")
    phase: Annotated[list[Phase], Choices] = Field([], description="Whether it binds the bid or the contract.")
    file: str = Field("", description="Part of a file's name.")
    limit: Annotated[int, at_most(MOST_REQUIREMENTS)] = Field(20, description=f"At most {MOST_REQUIREMENTS}.")
    offset: Offset = 0


class Requirement(Source):
    """`title` is the name of its file."""

    requirement_id: str = Field(description="Its id in the team's matrix.")
    page: int | None = None
    section: str | None = None
    number: str | None = None
    lead_in: str | None = Field(None, description="The words that a list item or a table cell continues.")
    category: str
    strength: str
    phase: str
    rest: str | None = Field(None, description="How to read on, where the text is cut.")


class Requirements(Result):
    total: int = Field(description="How many pass the filters, or how many packs there are.")
    pack: str | None = None
    unread: str | None = Field(None, description="What has not been read, and so may hold more requirements.")
    requirements: list[Requirement] | None = None
    packs: list[str] | None = None


def requirements(resources: Resources, grant: Grant, asked: Asked) -> Requirements:
    grant.require_reading(Kind.TENDER)
    with resources.pool.connection() as connection:
        names = packs.pack_names(connection)
        if not asked.pack:
            return _packs(names, asked.offset)
        pack = _pack_meant(asked.pack, names)
        words, categories = asked.query.replace('"', " ").split(), _categories_meant(connection, pack, asked.category)
        filters = store.Filters(pack, words, categories, asked.strength, asked.phase, asked.file)
        total, rows = store.passing(connection, filters, asked.offset, asked.limit)
        unread = _unread(connection, pack)
    shown = fitting(map(_requirement, rows))
    note, following = paging("requirements", asked.offset, len(shown), total)
    note = note if total else "None passes. Try fewer filters, or a shorter word in the pack's own language."
    return Requirements(note=note, next_offset=following, total=total, pack=pack, unread=unread, requirements=shown)


def _packs(names: list[str], offset: int) -> Requirements:
    shown = fitting(names[offset:])
    note, following = paging("packs", offset, len(shown), len(names))
    advice = "Call again with one of these as pack." if names else "There are no tender packs."
    return Requirements(note=note or advice, next_offset=following, total=len(names), packs=shown)


def _pack_meant(typed: str, names: list[str]) -> str:
    """Never by a part of its name: another procurement's requirements would pass for this one's."""
    meant = [typed] if typed in names else [name for name in names if name.casefold() == typed.casefold()]
    if len(meant) != 1:
        raise NotFoundError(f"pack: none is called {label(typed)}. Call requirements with no pack to list them.")
    return meant[0]


def _categories_meant(connection: Connection, pack: str, typed: list[str]) -> list[str]:
    wanted = {name.strip().casefold() for names in typed for name in names.split(",")} - {"", "all", "any"}
    if not wanted:
        return []
    known = store.categories(connection, pack)
    if not (meant := [name for name in known if name.casefold() in wanted]):
        raise BadInputError(f"category: no requirement in this pack has it. Its categories are: {', '.join(known)}.")
    return meant


def _unread(connection: Connection, pack: str) -> str | None:
    if not (gaps := packs.unread(connection, pack)):
        return None
    named = (f"{place(gap.file, gap.page)}: {gap.reason}" for gap in gaps[:UNREAD_NAMED])
    examples = "; ".join(clipped(gap, 200) for gap in named)
    return f"Requirements may be missing. Files or pages not read: {len(gaps)}, such as {examples}"


def _requirement(row: store.Row) -> Requirement:
    requirement = Requirement(
        **stretch(row.document_id, row.start_offset, row.text, LONGEST_REQUIREMENT),
        title=label(row.file),
        requirement_id=row.id,
        page=row.page,
        section=label(row.section),
        number=label(row.number),
        lead_in=blurb(row.lead_in),
        category=row.category,
        strength=row.strength,
        phase=row.phase,
    )
    if len(requirement.text) < len(row.text):
        requirement.rest = read_on(row.start_offset + len(requirement.text))
    return requirement


REQUIREMENTS = Tool(
    "requirements",
    "List what a tender pack requires of a bidder, in reading order and in the buyer's own words, each with file, "
    "page and an id to cite. Call it with no pack first, to get the packs' names.",
    Asked,
    Requirements,
    requirements,
    lambda grant: grant.sees(Kind.TENDER),
)
