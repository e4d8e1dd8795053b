"""How the services are, and what the operator should do."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from schemas.ledger import Counts
from serving.monitoring.health import BEATING
from store.alerts import count_open
from store.database import Connection
from store.deliveries import undelivered
from store.heartbeats import WORKING, Heartbeat, heartbeats


class Finding(NamedTuple):
    """`tone` is bad if work is held up. `section` is the part of the overview that says more."""

    tone: Literal["good", "warn", "bad"]
    text: str
    section: str | None = None


WELL = Finding("good", "well")


def services(connection: Connection, unread: int | None) -> dict[str, Finding]:
    """Kafka is judged on the monitor's word, so that a page never waits for it."""
    beats = heartbeats(connection)
    troubled = [name for name, beat in beats.items() if beat.fresh and beat.problem]
    found = {name: _service(name, beats.get(name)) for name in (*BEATING, *troubled)}
    if unread is not None:
        found["kafka"] = WELL
    elif "monitor" in beats and beats["monitor"].fresh:
        found["kafka"] = Finding("bad", "Kafka does not answer, so no event arrives. Run `kvarn doctor`.")
    return {"postgres": WELL} | found


def troubles(connection: Connection, counts: Counts, services: dict[str, Finding]) -> list[Finding]:
    """The worst first. With none, all is well."""
    found = [*(finding for finding in services.values() if finding != WELL), *_to_see_to(connection, counts)]
    return sorted(found, key=lambda finding: finding.tone != "bad")


def _service(name: str, beat: Heartbeat | None) -> Finding:
    tone: Literal["bad", "warn"] = "bad" if name in WORKING else "warn"
    if not (beat and beat.fresh):
        return Finding(tone, f"The {name} service is silent. `kvarn logs {name}` says why, and `kvarn up` starts it.")
    return Finding(tone, f"The {name} service reports: {beat.problem}") if beat.problem else WELL


def _to_see_to(connection: Connection, counts: Counts) -> Iterator[Finding]:
    if opened := count_open(connection):
        yield Finding("warn", f"Open alerts: {opened:,}. Each says what to do.", "alerts")
    if counts.failed:
        yield Finding("warn", f"Failed or rejected: {counts.failed:,}. Mend the cause, then retry.", "failures")
    yield from (Finding("warn", str(queue)) for queue in undelivered(connection) if queue.problem)
