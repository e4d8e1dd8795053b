"""A round of following: list what is new or corrected, note it as owed, and fetch what is owed.

A document stays owed, and a position stays where it is, until Kafka has confirmed. A crash at any point only repeats.
"""

from collections.abc import Callable
from datetime import date, timedelta

from schemas.errors import BadInputError, KvarnError, UnavailableError
from schemas.events import Event, Sourced
from schemas.kinds import Kind
from schemas.ledger import Priority
from schemas.riksdag import Listing, Owed, Position
from schemas.telling import Tell
from store import riksdag as store
from streams.delivery import Delivery
from streams.riksdag.client import Client
from streams.riksdag.lists import Lists
from streams.riksdag.years import FIRST_YEAR, current_year, earliest_day, today, years_since
from streams.sources.riksdag import SOURCE, to_event

# A protocol is corrected some weeks after the sitting, and a motion is decided within about a year.
DAILY_REACH, WEEKLY_REACH = timedelta(days=60), timedelta(days=450)
BATCH_SIZE, MAX_FAILURES_IN_A_ROW, MAX_PROBLEMS = 20, 5, 10
# On a tie the later event wins, and that could be an archive's copy of what the API has since corrected.
AHEAD_OF_ARCHIVES = timedelta(milliseconds=1)


class Round:
    def __init__(self, delivery: Delivery, client: Client, progress: Tell) -> None:
        self._delivery, self._connection, self._client, self._progress = delivery, delivery.connection, client, progress
        self._problems: list[str] = []
        self._lists = Lists(client, self._problems.append)
        self._failures_in_a_row = 0

    def run(self, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """Leaves its outcome in the store. It ends early once it is no longer wanted."""
        reached = {}
        for kind in FIRST_YEAR:
            try:
                reached[kind] = self._list(kind)
            except KvarnError as error:
                self._problems.append(str(error))
        try:
            self._fetch_owed(is_wanted)
            for kind, day in reached.items():
                store.advance(self._connection, kind, day, today())
        except KvarnError as error:
            self._problems.append(str(error))
        problems, delivery = list(dict.fromkeys(self._problems))[:MAX_PROBLEMS], self._delivery
        store.finish_round(self._connection, problems, delivery.accepted, delivery.rejected, self._client.held_seconds)

    def _list(self, kind: Kind) -> date:
        """Returns the newest day listed."""
        self._progress(f"Reading the {kind} list")
        if kind not in store.positions(self._connection):
            store.rewind(self._connection, kind, self._first_day(kind))
        position = store.positions(self._connection)[kind]
        horizon, days = _horizon(position), {position.reached}
        for year in years_since(horizon, kind):
            newest: dict[str, Listing] = {}
            try:
                for listing in self._lists.back_to(horizon, kind, year):
                    newest[listing.document_id] = max(listing, newest.get(listing.document_id, listing), key=_version)
                    days.add(listing.day)
            finally:
                store.note(self._connection, newest.values(), position.since)
        return max((day for day in days if day <= today()), default=today())

    def _first_day(self, kind: Kind) -> date:
        """Where the store's part of this riksmöte ends, or else the last day on which anything is listed."""
        if stored := store.newest_day(self._connection, kind, SOURCE, earliest_day(current_year())):
            return min(stored, today())
        for year in (current_year(), current_year() - 1):
            if days := self._newest_days(kind, year):
                return max(days)
        return today()

    def _newest_days(self, kind: Kind, year: int) -> set[date]:
        return {listing.day for listing in self._lists.back_to(date.max, kind, year) if listing.day <= today()}

    def _fetch_owed(self, is_wanted: Callable[[], bool]) -> None:
        left, batches = store.due(self._connection, BATCH_SIZE)
        for batch in batches:
            if not is_wanted():
                return
            self._progress(f"Fetching: {left:,} to go")
            sent = []
            try:
                for owed in filter(self._send, batch):
                    sent.append(owed.document_id)
            finally:
                self._delivery.flush()
                store.settle(self._connection, sent)
            left -= len(batch)

    def _send(self, owed: Owed) -> bool:
        """False where the document is to be asked for again."""
        try:
            event = self._fetch(owed)
        except (BadInputError, UnavailableError) as error:
            store.postpone(self._connection, owed.document_id, str(error))
            self._failures_in_a_row += isinstance(error, UnavailableError)
            if self._failures_in_a_row == MAX_FAILURES_IN_A_ROW:
                self._newest_days(Kind.SPEECH, current_year())  # ends the round, unless only these documents fail
                self._failures_in_a_row = 0
            return False
        self._failures_in_a_row = 0
        event.updated_at = event.updated_at and event.updated_at + AHEAD_OF_ARCHIVES
        self._delivery.send(Sourced(owed.path, event), Priority.LIVE)
        if not owed.attempts and event.updated_at and owed.changed_at and event.updated_at < owed.changed_at:
            store.postpone(self._connection, owed.document_id, "the list tells of a newer version than was served")
            return False
        return True

    def _fetch(self, owed: Owed) -> Event:
        """A speech that was published twice comes twice, and the newer counts."""
        events, fault = [], BadInputError("the reply holds another document, or none")
        for record in self._client.records(owed.path):
            try:
                events.append(to_event(record))
            except BadInputError as error:
                fault = error
        if not (events := [event for event in events if event.document_id == owed.document_id]):
            raise fault
        return max(reversed(events), key=lambda event: event.updated_at.timestamp() if event.updated_at else 0)


def _horizon(position: Position) -> date:
    """The first round of a day looks further back for corrections, and the first of a week further still."""
    if not position.listed_on or position.listed_on == today():
        return position.reached
    monday = today() - timedelta(days=today().weekday())
    return position.reached - (WEEKLY_REACH if position.listed_on < monday else DAILY_REACH)


def _version(listing: Listing) -> tuple[float, str]:
    return listing.changed_at.timestamp() if listing.changed_at else 0, listing.record_id
