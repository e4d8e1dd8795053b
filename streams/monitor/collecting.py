"""The sources that Kvarn fetches from: which they are, and which keep failing."""

from datetime import datetime
from functools import lru_cache

from store import monitor as store
from store import riksdag
from store.database import Connection
from store.feeds import subscriptions
from streams.monitor.wording import moment

RIKSDAG = "riksdagen"
FAILURES_IN_A_ROW = 3


def collected(connection: Connection) -> dict[str, bool]:
    """Each source that Kvarn can fetch from, and whether it is asked to."""
    feeds = {_source_at(identity): subscribed for identity, subscribed in store.feed_identities(connection)}
    return feeds | {RIKSDAG: riksdag.following(connection).url is not None}


def feed_titles(connection: Connection) -> dict[str, str | None]:
    """By the name that each has as a source."""
    return {_source_at(feed.identity): feed.title for feed in subscriptions(connection)}


def failing_feeds(connection: Connection) -> dict[str, str]:
    messages = {}
    for feed in store.failing_feeds(connection, FAILURES_IN_A_ROW):
        source = _source_at(feed.identity)
        since = f"since {moment(feed.succeeded_at)}" if feed.succeeded_at else "since it was added"
        messages[source] = (
            f"The feed {feed.title or source} has not been read {since} ({feed.error}). "
            "`kvarn feeds list` has the cause. Add its new address, or drop it with `kvarn feeds remove`."
        )
    return messages


class Rounds:
    """The store has only the Riksdag follower's last round, so the failed ones are counted here."""

    def __init__(self) -> None:
        self._failed: list[datetime] = []

    def failing(self, connection: Connection, is_open: bool) -> dict[str, str]:
        last = riksdag.following(connection)
        if not (last.url and last.ran_at and last.problems):
            self._failed = []
            return {}
        if last.ran_at not in self._failed and len(self._failed) < FAILURES_IN_A_ROW:
            self._failed.append(last.ran_at)
        if len(self._failed) < FAILURES_IN_A_ROW and not is_open:
            return {}
        return {
            RIKSDAG: f"Following the Riksdag has failed in every round since {moment(self._failed[0])}. "
            "`kvarn logs collector` has the cause. Check riksdag_url and the network."
        }


@lru_cache(100_000)
def _source_at(identity: str) -> str:
    from streams.feeds.parsing.identity import source_at  # brings the feed parsers, which a store without feeds spares

    return source_at(identity)
