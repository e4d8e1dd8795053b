"""When a feed is polled next."""

from datetime import UTC, datetime

from schemas.feeds import Subscription

GOLDEN_RATIO = 0.6180339887
LONGEST_BACK_OFF_SECONDS = 86_400


def next_poll(feed: Subscription, interval: int, now: datetime) -> datetime:
    """Each feed has its own moment in the interval. Each failure after the first doubles the wait."""
    wait = max(interval, min(interval * 2 ** min(feed.failures - 1, 20), LONGEST_BACK_OFF_SECONDS))
    earliest = now.timestamp() + wait - interval / 2
    moment = datetime.fromtimestamp(earliest + (feed.id * GOLDEN_RATIO * interval - earliest) % interval, UTC)
    return max(moment, feed.not_before or moment)
