"""How far intake has read. The position moves with the documents, so Postgres is right when Kafka's offset lags."""

from schemas.errors import UnavailableError
from store.database import Connection, named_sql
from store.deletions import record_additions

queries = named_sql("positions")

Partition = tuple[str, int]

EXPIRED = "Kafka deleted these unread: send them again"


def positions(connection: Connection) -> dict[Partition, int]:
    return {(topic, number): offset for topic, number, offset in queries.positions(connection)}


def move_position(connection: Connection, partition: Partition, start: int | None, end: int, records: int = 0) -> None:
    """Fails if another intake has moved on from `start`, so that the caller's copy of those records rolls back."""
    topic, number = partition
    passed = {"records": records, "skipped": end - (start or 0) - records}
    if not queries.move(connection, topic=topic, number=number, start=start, end=end, **passed):
        raise UnavailableError(f"another intake has taken over partition {number} of {topic}")
    record_additions(connection, "positions", records)


def name_offsets(topic: str, number: int, offsets: range) -> str:
    return f"{topic}, partition {number}, offsets {offsets.start} to {offsets.stop - 1}"
