"""Polls each feed when it is due, for the collector service."""

import asyncio
import threading

from schemas.settings import Settings
from store import feeds
from store.database import connect
from streams.feeds.courier import Courier
from streams.kafka import check_kafka

LOOK_SECONDS = 1.0


def collect(settings: Settings, stop: threading.Event) -> None:
    """Asks Kafka before the first poll, or each new start during an outage would fetch the feeds in vain."""
    courier = None
    with connect(settings.database_url) as connection:
        while not stop.is_set():
            if feeds.due(connection):
                if not courier:
                    check_kafka(settings)
                    courier = Courier(settings)
                asyncio.run(_poll_while_due(settings, courier, stop))
            stop.wait(LOOK_SECONDS)


async def _poll_while_due(settings: Settings, courier: Courier, stop: threading.Event) -> None:
    from streams.feeds.polling import new_poller

    async with new_poller(settings, courier) as poller:
        polls: dict[int, asyncio.Task[object]] = {}
        while not stop.is_set():
            polls = {id: poll for id, poll in polls.items() if not poll.done()}
            for feed in feeds.due(poller.connection):
                polls[feed.id] = polls.get(feed.id) or poller.tasks.create_task(poller.poll(feed))
            if not polls:
                break
            await asyncio.wait(polls.values(), timeout=LOOK_SECONDS)
        for poll in polls.values():
            poll.cancel()
