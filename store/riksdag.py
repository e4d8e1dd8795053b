"""What has been collected from the Riksdag, and what is still owed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from datetime import date, datetime

from schemas.kinds import Kind
from schemas.riksdag import Following, Listing, Owed, Position
from store.database import Connection, named_sql, storable

queries = named_sql("riksdag")


def try_turn(connection: Connection) -> bool:
    """One process at a time talks to the Riksdag. Its turn lasts as long as the connection."""
    return bool(queries.try_turn(connection))


def take_turn(connection: Connection) -> None:
    queries.take_turn(connection)


def sent_archives(connection: Connection, kind: Kind) -> dict[int, datetime]:
    """For each riksmöte that has been sent, when its archive was built."""
    return dict(queries.sent_archives(connection, kind=kind))


def finish_archive(connection: Connection, kind: Kind, years: Collection[int], built_at: datetime | None) -> None:
    queries.finish_archive(connection, kind=kind, years=list(years), built_at=built_at)


def positions(connection: Connection) -> dict[Kind, Position]:
    return {Kind(kind): Position(*rest) for kind, *rest in queries.positions(connection)}


def rewind(connection: Connection, kind: Kind, day: date) -> None:
    """Has the next round fetch whatever the store lacks from this day on."""
    queries.rewind(connection, kind=kind, day=day)


def advance(connection: Connection, kind: Kind, reached: date, today: date) -> None:
    queries.advance(connection, kind=kind, reached=reached, today=today)


def newest_day(connection: Connection, kind: Kind, source: str, since: date) -> date | None:
    day: date | None = queries.newest_day(connection, kind=kind, source=source, since=since)
    return day


def note(connection: Connection, listings: Collection[Listing], since: date) -> None:
    """Those that are new or changed become owed. One from before `since` counts only if it is stored."""
    columns = {field.name: [getattr(listing, field.name) for listing in listings] for field in fields(Listing)}
    queries.note(connection, since=since, **columns)
    queries.settle_stored(connection)


def due(connection: Connection, batch_size: int) -> tuple[int, Iterator[list[Owed]]]:
    """How many are due now, and those in batches, the least tried first. Each must be settled or postponed."""
    count, moment = queries.count_due(connection)
    return count, iter(lambda: [Owed(*row) for row in queries.due(connection, moment=moment, count=batch_size)], [])


def settle(connection: Connection, ids: Sequence[str]) -> None:
    queries.settle(connection, ids=list(ids))


def postpone(connection: Connection, id: str, problem: str) -> None:
    """By ten minutes at first, and in the end by about a day."""
    queries.postpone(connection, id=id, problem=storable(problem))


def hurry(connection: Connection) -> None:
    queries.hurry(connection)


def waiting(connection: Connection) -> dict[str, str]:
    """Why each owed document has not been fetched."""
    return dict(queries.waiting(connection))


def follow(connection: Connection, url: str | None) -> None:
    queries.follow(connection, url=url)


def following(connection: Connection) -> Following:
    return Following(*queries.following(connection))


def round_is_due(connection: Connection, minutes: float) -> bool:
    return bool(queries.round_is_due(connection, minutes=minutes))


def finish_round(
    connection: Connection, problems: Sequence[str], accepted: int = 0, rejected: int = 0, held_seconds: float = 0
) -> None:
    problems = list(map(storable, problems))
    queries.finish_round(connection, accepted=accepted, rejected=rejected, problems=problems, held_seconds=held_seconds)
