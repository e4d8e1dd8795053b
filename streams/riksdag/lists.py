"""The Riksdag's lists of speeches and motions, read from the newest row back to a given day."""

from collections.abc import Generator, Iterator
from datetime import date, timedelta

from schemas.errors import BadInputError
from schemas.kinds import Kind
from schemas.riksdag import Listing
from schemas.telling import Tell
from streams.riksdag.client import Client
from streams.riksdag.years import label
from streams.sources.records import Record
from streams.sources.riksdag import children_of, field, to_listing

SPEECH_LIST_SIZES = (250, 1000, 4000, 50_000)
MOTIONS_ON_A_PAGE, MAX_PAGES = 200, 500
MOTION_QUERY = {"doktyp": "mot", "sort": "datum", "sortorder": "desc"}


class Lists:
    """`complain` is told of rows that cannot be read or reached."""

    def __init__(self, client: Client, complain: Tell) -> None:
        self._client, self._complain = client, complain

    def back_to(self, horizon: date, kind: Kind, year: int) -> Iterator[Listing]:
        """A row can come more than once, and so can some from before the horizon."""
        return self._speeches(year, horizon) if kind is Kind.SPEECH else self._motions(year, horizon)

    def _speeches(self, year: int, horizon: date) -> Iterator[Listing]:
        """This list has no pages, so it is asked for again at a greater length."""
        for size in SPEECH_LIST_SIZES:
            rows = children_of(self._ask("anforandelista", year, sz=size), "anforande")
            listings = self._read(Kind.SPEECH, rows)
            yield from listings
            if len(rows) < size or not listings or listings[-1].day < horizon:
                return

    def _motions(self, year: int, horizon: date) -> Iterator[Listing]:
        """Where the server will page no deeper, the list is asked for anew, up to the day at which it ended."""
        until = None
        while ended := (yield from self._motion_pages(year, horizon, until)):
            if until and ended >= until:
                self._complain(f"The list of motions is cut off at {ended}: `kvarn riksdag backfill {label(year)}`")
                if ended > until:
                    return
                ended -= timedelta(days=1)
            until = ended

    def _motion_pages(self, year: int, horizon: date, until: date | None) -> Generator[Listing, None, date | None]:
        """Returns the day at which the pages gave out, if that was too early."""
        query = MOTION_QUERY | ({"tom": str(until)} if until else {})
        seen: set[str] = set()
        for number in range(1, MAX_PAGES + 1):
            page = self._ask("dokumentlista", year, **query, sz=MOTIONS_ON_A_PAGE, p=number)
            listings = self._read(Kind.MOTION, children_of(page, "dokument"))
            yield from listings
            pages = field(page, "@sidor")  # which XML does not give
            if not listings or listings[-1].day < horizon or (pages and field(page, "@sida") == pages):
                return None
            if seen.issuperset(ids := [listing.document_id for listing in listings]):
                return listings[-1].day if pages or len(listings) == MOTIONS_ON_A_PAGE else None
            seen.update(ids)
        return listings[-1].day

    def _ask(self, name: str, year: int, **query: str | int) -> Record:
        """An error must not pass for an empty list, whatever status it comes with."""
        try:
            match self._client.records(f"/{name}/", rm=label(year), **query, utformat="json"):
                case [dict(reply)] if name in reply:
                    envelope = reply[name] if isinstance(reply[name], dict) else {}
                    if not (message := field(envelope, "not") or field(envelope, "@not")):
                        return envelope
                    raise BadInputError(f"the reply is an error, {message!r:.100}")
            raise BadInputError("the reply is no such list")
        except BadInputError as error:
            raise BadInputError(f"{name} for {label(year)}: {error}") from None

    def _read(self, kind: Kind, rows: list[Record]) -> list[Listing]:
        listings = []
        for row in rows:
            try:
                listings.append(to_listing(kind, row))
            except BadInputError as error:
                self._complain(f"A {kind} in the list is passed over, since {error}")
        return listings
