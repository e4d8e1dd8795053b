"""The store in numbers, cheap enough to be asked for every few seconds."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from schemas.ledger import Counts
from schemas.nightly import NightReport
from store.alerts import count_open
from store.database import Connection, named_sql, snapshot
from store.tallies import counts

queries = named_sql("measures")


class ModelUse(NamedTuple):
    """In the last hour."""

    role: str
    outcome: str
    calls: int
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Measures:
    """`work` is by step and state, and `documents` by kind. `night` is the last that has ended."""

    events: Counts
    work: dict[tuple[str, str], int]
    documents: dict[str, int]
    embedded_passages: int
    llm_calls: int
    model_use: list[ModelUse]
    open_alerts: int
    checked_at: datetime | None
    failed_checks: int
    night: NightReport | None


def measure(connection: Connection) -> Measures:
    with snapshot(connection):
        embedded_passages, llm_calls = queries.totals(connection)
        checked_at, failed_checks = queries.last_check(connection)
        night = queries.last_night(connection)
        return Measures(
            events=counts(connection),
            work={(step, state): count for step, state, count in queries.backlog(connection)},
            documents=dict(queries.documents(connection)),
            embedded_passages=embedded_passages,
            llm_calls=llm_calls,
            model_use=[ModelUse(*row) for row in queries.model_use(connection)],
            open_alerts=count_open(connection),
            checked_at=checked_at,
            failed_checks=failed_checks,
            night=night and NightReport.model_validate(night),
        )
