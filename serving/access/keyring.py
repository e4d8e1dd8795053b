"""The tokens, held in memory, so that neither a request nor a guess costs a query of its own."""

import asyncio
import time
from http import HTTPStatus

from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from schemas.access import Grant
from schemas.errors import UnavailableError
from store.pool import Pool
from store.tokens import digest, tokens_by_digest

FRESH_SECONDS = 1
GUESS_SECONDS = 0.2


class Keyring:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._grants: dict[bytes, Grant] = {}
        self._read_at = float("-inf")
        self._reading: asyncio.Task[dict[bytes, Grant]]

    async def grant_for(self, secret: str) -> Grant | None:
        """An unknown secret may be a new token. It waits, and then shares one query with all that came meanwhile."""
        key, asked_at = digest(secret.strip()), time.monotonic()
        is_known = key in self._grants
        if not is_known:
            await asyncio.sleep(GUESS_SECONDS)
        if self._read_at < (asked_at - FRESH_SECONDS if is_known else asked_at):
            self._read_at, self._reading = time.monotonic(), asyncio.create_task(run_in_threadpool(self._read))
        try:
            self._grants = await asyncio.shield(self._reading)
        except UnavailableError:  # whose message has the database's address
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "Tokens cannot be checked now. Try again.") from None
        return self._grants.get(key)

    def _read(self) -> dict[bytes, Grant]:
        with self._pool.connection() as connection:
            return {key: token.grant for key, token in tokens_by_digest(connection).items()}
