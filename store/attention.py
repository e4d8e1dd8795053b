"""Word that people wait for a model's server. It goes with the ledger's news, to which every caller listens."""

import re

from store import ledger
from store.database import Connection

NOTICE = re.compile(r"room at (\w+) for ([0-9]{1,6})")


def ask_for_room(connection: Connection, queue: str, people: int) -> None:
    ledger.announce(connection, f"room at {queue} for {people}")


def room_asked(news: str) -> tuple[str, int] | None:
    """The queue and the number of people, unless the news is of something else."""
    return (found[1], int(found[2])) if (found := NOTICE.fullmatch(news)) else None
