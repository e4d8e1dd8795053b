"""Loads archives. One counts as sent once Kafka has confirmed all of it, and a kill before that repeats it alone."""

import re
from dataclasses import replace
from pathlib import Path

from schemas.errors import BadInputError, UnavailableError
from schemas.events import Rejection, Sourced
from schemas.kinds import Kind
from schemas.ledger import Priority
from schemas.telling import Tell
from store import riksdag as store
from streams.delivery import Delivery
from streams.riksdag.catalogue import Archive
from streams.riksdag.client import Client, NotFoundError
from streams.riksdag.download import Download
from streams.riksdag.years import current_year, earliest_day, label
from streams.sources.files import read_paths

MAX_FAILURES_IN_A_ROW = 3
YEAR_IN_RECORD = re.compile(rb'"rm"\s*:\s*"([0-9]{4})')


class Backfill:
    """One run. `skipped` names the archives that an earlier one sent, and `missed` those that could not be fetched."""

    def __init__(self, delivery: Delivery, client: Client, progress: Tell) -> None:
        self._delivery, self._client, self._progress = delivery, client, progress
        self._connection, self._tell = delivery.connection, delivery.tell
        self._folder = delivery.settings.home / "riksdag"
        self._failures_in_a_row = 0
        self.skipped: list[str] = []
        self.missed: list[str] = []

    def load(self, archive: Archive, asked: set[int]) -> None:
        if not (years := self._unsent(archive, asked)):
            self.skipped.append(archive.name)
            self._tell(f"{archive.name} has been sent already.")
            return
        download = Download(self._client, archive, self._folder, self._progress)
        try:
            download.complete()
        except (BadInputError, UnavailableError) as error:
            self._miss(archive, years, error)
            return
        self._failures_in_a_row = 0
        count = self._send(download.file, set(archive.years) - years)
        self._delivery.flush()
        self._leave_the_rest_to_following(archive, years)
        if count or archive.kind is Kind.MOTION:  # an empty archive of speeches costs 22 bytes to ask for again
            store.finish_archive(self._connection, archive.kind, years, archive.built_at)
        download.remove()
        self._tell(f"{archive.name}: {count:,} records." if count else _empty(archive, years))

    def _unsent(self, archive: Archive, asked: set[int]) -> set[int]:
        sent = store.sent_archives(self._connection, archive.kind)
        return {year for year in asked if year not in sent or (archive.built_at and archive.built_at > sent[year])}

    def _send(self, file: Path, unwanted: set[int]) -> int:
        count = 0
        for count, item in enumerate((item for item in read_paths([file]) if _year(item) not in unwanted), 1):
            if isinstance(item, Sourced):
                self._delivery.send(item, Priority.BACKFILL)
            else:
                self._delivery.reject(replace(item, origin=file.name + item.origin.removeprefix(str(file))))
            if count % 500 == 0:
                self._progress(f"Sending {file.name}: {count:,} records")
        return count

    def _miss(self, archive: Archive, years: set[int], error: BadInputError | UnavailableError) -> None:
        if isinstance(error, NotFoundError) and not archive.built_at and years == {current_year()}:
            self._leave_the_rest_to_following(archive, years)
            self._tell(f"{archive.name} is not published yet. `kvarn riksdag follow` fetches {label(max(years))}.")
            return
        self.missed.append(archive.name)
        self._tell(f"Not fetched: {archive.name}: {error}")
        self._failures_in_a_row += isinstance(error, UnavailableError)
        if self._failures_in_a_row == MAX_FAILURES_IN_A_ROW:
            raise UnavailableError("The Riksdag is out of reach. Run the same command later, and it goes on from here.")

    def _leave_the_rest_to_following(self, archive: Archive, years: set[int]) -> None:
        """An archive lags behind the API. After an older riksmöte, the gap is for another backfill to fill."""
        if recent := [year for year in years if year >= current_year() - 1]:
            store.rewind(self._connection, archive.kind, earliest_day(max(recent)))


def _year(item: Sourced | Rejection) -> int | None:
    if isinstance(item, Rejection):
        return int(match[1]) if (match := YEAR_IN_RECORD.search(item.raw or b"")) else None
    year = str(item.event.metadata.get("parliamentary_year"))[:4]
    return int(year) if year.isdecimal() else None


def _empty(archive: Archive, years: set[int]) -> str:
    line = f"{archive.name} is empty for {', '.join(map(label, sorted(years)))}."
    return f"{line} `kvarn riksdag follow` fetches what there is so far." if current_year() in years else line
