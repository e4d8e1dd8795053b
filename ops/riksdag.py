"""`kvarn riksdag`: a backfill from the archives, and following the API."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime

from ops.ingest import IngestReport
from ops.waiting import wait_until_idle
from schemas.errors import KvarnError
from schemas.kinds import Kind
from schemas.settings import Settings
from schemas.telling import Tell
from store import riksdag as store
from store.database import Connection, connect
from streams.delivery import Delivery
from streams.riksdag.backfill import Backfill
from streams.riksdag.catalogue import Archive, find_archives
from streams.riksdag.client import Client
from streams.riksdag.following import Round
from streams.riksdag.years import FIRST_YEAR


@dataclass(frozen=True)
class FollowReport:
    """The counts and problems are those of the last round. `waiting` says why each listed document is missing."""

    following: bool
    since: dict[Kind, date]
    last_round: datetime | None
    accepted: int
    rejected: int
    problems: list[str]
    waiting: dict[str, str]


def archives_on_offer(settings: Settings, kinds: Collection[Kind], tell: Tell) -> list[Archive]:
    with closing(Client(settings)) as client:
        return list(find_archives(client, kinds, None, tell))


def backfill(
    settings: Settings, kinds: Collection[Kind], years: Collection[int] | None, wait: bool, tell: Tell, progress: Tell
) -> IngestReport:
    with _turn(settings, tell) as (connection, client):
        delivery = Delivery(settings, connection, tell)
        run, error = Backfill(delivery, client, progress), None
        try:
            for archive, asked in find_archives(client, kinds, years, tell).items():
                run.load(archive, asked)
        except KvarnError as failure:
            error = str(failure)
    report = IngestReport(delivery.accepted, delivery.rejected, error=error)
    if wait and not error:
        if run.skipped:  # the run that sent them may not have been waited for
            wait_until_idle(settings, None, tell, progress)
        report.wait(settings, delivery.run, tell, progress)
    if run.missed and not error:
        report.error = f"Not fetched: {', '.join(run.missed)}. The same command tries again, and skips what is sent."
    return report


def follow(settings: Settings, since: date | None, go_on: bool, tell: Tell, progress: Tell) -> FollowReport:
    """Following is turned on before the round, so that the collector finishes one that is interrupted."""
    with _turn(settings, tell) as (connection, client):
        if since:
            for kind in FIRST_YEAR:
                store.rewind(connection, kind, since)
        if go_on:
            store.follow(connection, settings.riksdag_url)
        store.hurry(connection)
        Round(Delivery(settings, connection, tell), client, progress).run()
        return _report(connection)


def stop_following(settings: Settings) -> FollowReport:
    with connect(settings.database_url) as connection:
        store.follow(connection, None)
        return _report(connection)


def following_status(settings: Settings) -> FollowReport:
    with connect(settings.database_url) as connection:
        return _report(connection)


@contextmanager
def _turn(settings: Settings, tell: Tell) -> Iterator[tuple[Connection, Client]]:
    with connect(settings.database_url) as connection, closing(Client(settings)) as client:
        if not store.try_turn(connection):
            tell("Waiting: the collector or another command is fetching from the Riksdag.")
            store.take_turn(connection)
        yield connection, client


def _report(connection: Connection) -> FollowReport:
    last, waiting = store.following(connection), store.waiting(connection)
    since = {kind: position.since for kind, position in store.positions(connection).items()}
    return FollowReport(bool(last.url), since, last.ran_at, last.accepted, last.rejected, last.problems, waiting)
