"""Which archives hold a riksmöte's documents."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from schemas.errors import BadInputError, KvarnError
from schemas.kinds import Kind
from schemas.telling import Tell
from streams.riksdag.client import Client
from streams.riksdag.years import FIRST_YEAR, current_year, label
from streams.sources.records import Record
from streams.sources.riksdag import children_of, field, moment_in

CATALOGUE = "/dataset/katalog/dataset.Xml"
KINDS = {"anforande": Kind.SPEECH, "mot": Kind.MOTION}
SPAN = re.compile(r"([0-9]{4})(?:-([0-9]{4})|/[0-9]+)?")
EARLY_MOTIONS = (range(1971, 1980), range(1980, 1990), range(1990, 1998))


@dataclass(frozen=True)
class Archive:
    """`size` and `built_at` are known only from the catalogue."""

    kind: Kind
    years: range
    address: str
    size: int | None = None
    built_at: datetime | None = None

    @property
    def name(self) -> str:
        return _name(self.kind, self.years)


def find_archives(
    client: Client, kinds: Collection[Kind], years: Collection[int] | None, tell: Tell
) -> dict[Archive, set[int]]:
    """Each archive with the riksmöten that are wanted of it, newest first. With no `years`, all that there are."""
    try:
        listed = list(_listed(client))
    except KvarnError as error:
        tell(f"The catalogue cannot be read, so the archives are sought at their usual addresses: {error}")
        listed = []
    found: dict[Archive, set[int]] = {}
    for kind in kinds:
        by_year = {year: archive for archive in listed if archive.kind is kind for year in archive.years}
        for year in range(current_year(), FIRST_YEAR[kind] - 1, -1):
            if year in years if years else (year in by_year or not listed):
                found.setdefault(by_year.get(year) or _usual(kind, year), set()).add(year)
    if years and not found:
        raise BadInputError(f"The archives of speeches begin with {label(FIRST_YEAR[Kind.SPEECH])}.")
    return found


def _listed(client: Client) -> Iterator[Archive]:
    match client.records(CATALOGUE):
        case [{"datasetlista": catalogue}] if rows := children_of(catalogue, "dataset"):
            for row in rows:
                with suppress(BadInputError):  # it is then sought at its usual address
                    yield from _described(row)
        case _:
            raise BadInputError("the reply lists no archives")


def _described(row: Record) -> Iterator[Archive]:
    kind, span, size = KINDS.get(field(row, "typ")), SPAN.fullmatch(field(row, "rm")), field(row, "storlek")
    if kind and span and field(row, "url").endswith(".json.zip"):
        years = range(int(span[1]), int(span[2] or span[1]) + 1)
        yield Archive(
            kind, years, field(row, "url"), int(size) if size.isdecimal() else None, moment_in(row, "uppdaterad")
        )


def _usual(kind: Kind, year: int) -> Archive:
    if kind is Kind.SPEECH:
        folder, years = "anforande", range(year, year + 1)
    else:
        first = year - (year - EARLY_MOTIONS[-1].stop) % 4
        folder, years = "dokument", next((span for span in EARLY_MOTIONS if year in span), range(first, first + 4))
    return Archive(kind, years, f"/dataset/{folder}/{_name(kind, years)}")


def _name(kind: Kind, years: range) -> str:
    if kind is Kind.SPEECH:
        return f"anforande-{label(years.start).replace('/', '')}.json.zip"
    return f"mot-{years.start}-{years.stop - 1}.json.zip"
