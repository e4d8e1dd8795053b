"""`kvarn ingest`: files in, through Kafka, and optionally a wait until they are searchable."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from uuid import UUID, uuid4

from ops.waiting import wait_for_run
from schemas.errors import KvarnError
from schemas.events import Rejection, Sourced
from schemas.ledger import Priority
from schemas.settings import Settings
from schemas.telling import Tell
from store.database import connect
from store.rejections import keep_unsent
from streams.kafka import check_kafka
from streams.producer import Sender, by_size

REJECTIONS_HELD, REJECTED_BYTES_HELD = 200, 16 * 2**20


@dataclass
class IngestReport:
    """The last three are known only after a wait. `error` says why the run ended early."""

    accepted: int = 0
    rejected: int = 0
    failed: int | None = None
    embedded_passages: int | None = None
    llm_calls: int | None = None
    error: str | None = None

    @property
    def succeeded(self) -> bool:
        return not (self.rejected or self.failed or self.error)

    def wait(self, settings: Settings, run: UUID, tell: Tell, progress: Tell) -> None:
        done = wait_for_run(settings, run, self.accepted, self.rejected, tell, progress)
        self.failed, self.embedded_passages, self.llm_calls = done.failed, done.embedded_passages, done.llm_calls


class Ingestion:
    """One run. `tell` gets each thing that goes wrong."""

    def __init__(self, settings: Settings, tell: Tell, progress: Tell) -> None:
        self._settings, self._tell, self._progress = settings, tell, progress
        self.id, self._report = uuid4(), IngestReport()
        self._held: list[Rejection] = []

    def run(self, items: Iterable[Sourced | Rejection], wait: bool, priority: Priority | None = None) -> IngestReport:
        try:
            self._send(self._events(items), priority)
            if wait:
                self._report.wait(self._settings, self.id, self._tell, self._progress)
        except KvarnError as error:
            self._report.error = str(error)
        return self._report

    def _send(self, events: Iterator[Sourced], priority: Priority | None) -> None:
        sender = Sender(self._settings, self.id, self._reject)  # connects while the topics are being checked
        check_kafka(self._settings)
        if priority is None:
            priority, events = by_size(events)
        try:
            for count, sourced in enumerate(events, 1):
                sender.send(sourced, priority)
                if count % 1000 == 0:
                    self._progress(f"Sending: {sender.confirmed:,} events confirmed by Kafka")
            sender.flush()
        finally:
            self._report.accepted = sender.confirmed
            self._keep_rejections()

    def _events(self, items: Iterable[Sourced | Rejection]) -> Iterator[Sourced]:
        for item in items:
            if isinstance(item, Sourced):
                yield item
            else:
                self._reject(item)

    def _reject(self, rejection: Rejection) -> None:
        self._report.rejected += 1
        self._tell(f"Rejected {rejection.origin}: {rejection.reason}")
        self._held.append(rejection)
        if len(self._held) >= REJECTIONS_HELD or sum(len(held.raw or b"") for held in self._held) > REJECTED_BYTES_HELD:
            self._keep_rejections()

    def _keep_rejections(self) -> None:
        if self._held:
            with connect(self._settings.database_url) as connection:
                keep_unsent(connection, self._held, self.id)
            self._held = []
