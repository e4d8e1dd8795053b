"""What each model has been caught at, beside how much it has been asked."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

from store.database import Connection, named_sql

queries = named_sql("missteps")

EVER = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Record:
    """Answers by outcome and missteps by kind, the most frequent first."""

    model: str
    calls: int
    answers: dict[str, int]
    missteps: dict[str, int]


def records(connection: Connection, since: datetime | None) -> list[Record]:
    counts: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for model, counted, name, count in queries.counts(connection, since=since or EVER):
        counts[model][counted][name] = count
    return [Record(model, sum(of["calls"].values()), of["answers"], of["missteps"]) for model, of in counts.items()]
