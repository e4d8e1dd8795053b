"""A frozen Postgres keeps its sockets open, so neither TCP nor a time limit on the server ends a wait for it."""

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import make_conninfo

T = TypeVar("T")

SILENCE_SECONDS, PROBE_SECONDS = 5, 15
ACTIVE = psycopg.pq.TransactionStatus.ACTIVE


class WaryConnection(psycopg.Connection[tuple[Any, ...]]):
    """A statement may take any time, for as long as the server also answers new connections."""

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes it with what the socket is ready for, and ten times a second with nothing."""
        heard_at = time.monotonic()
        try:
            awaited = next(exchange)
            while True:
                if ready := (yield awaited):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > SILENCE_SECONDS and self.pgconn.transaction_status == ACTIVE:
                    self._require_life()
                    heard_at = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _require_life(self) -> None:
        """A refusal is an answer too."""
        same_server = self.info.get_parameters() | {"password": self.info.password}
        try:
            psycopg.connect(make_conninfo("", **same_server), connect_timeout=PROBE_SECONDS).close()
        except psycopg.errors.ConnectionTimeout:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer for {SILENCE_SECONDS + PROBE_SECONDS} s") from None
        except psycopg.OperationalError:
            pass
