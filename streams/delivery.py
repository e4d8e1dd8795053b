"""One run's events on their way to Kafka, and its rejections on theirs to the store."""

from uuid import uuid4

from schemas.events import Rejection, Sourced
from schemas.ledger import Priority
from schemas.settings import Settings
from schemas.telling import Tell
from store.database import Connection
from store.rejections import keep_unsent
from streams.kafka import check_kafka
from streams.producer import Sender


class Delivery:
    """Kafka is not contacted until there is something to send."""

    def __init__(self, settings: Settings, connection: Connection, tell: Tell) -> None:
        self.settings, self.connection, self.tell = settings, connection, tell
        self._sender: Sender | None = None
        self.run, self.rejected = uuid4(), 0

    @property
    def accepted(self) -> int:
        return self._sender.confirmed if self._sender else 0

    def send(self, sourced: Sourced, priority: Priority) -> None:
        if not self._sender:
            self._sender = Sender(self.settings, self.run, self.reject)
            check_kafka(self.settings)
        self._sender.send(sourced, priority)

    def reject(self, rejection: Rejection) -> None:
        self.rejected += 1
        self.tell(f"Rejected {rejection.origin}: {rejection.reason}")
        keep_unsent(self.connection, [rejection], self.run)

    def flush(self) -> None:
        if self._sender:
            self._sender.flush()
