"""The sources. Each sends its part in order, and sends it again after an error, as Kvarn's messages tell it to."""

import shutil
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event as Flag
from zlib import crc32

from tenacity import Retrying, retry_if_exception_type, stop_when_event_set, wait_fixed

from benchmarks.faults.workload import FEEDS, Portion
from ops.ingest import Ingestion
from ops.matrix_files import MatrixFiles
from ops.tender import send_pack
from schemas.errors import UnavailableError
from schemas.events import Event, Sourced
from schemas.ledger import Priority
from schemas.settings import Settings
from store.database import Connection
from tests.sites import Site, answer, item, rss


def _quiet(_: str) -> None:
    pass


class Feeder:
    """An erased article is never taken from its feed again, so each pass has feeds under a `name` of its own."""

    def __init__(self, settings: Settings, site: Site, folder: Path, name: str) -> None:
        self._settings, self._site, self._folder = settings, site, folder / "pack"
        self._paths = [f"/{name}/{number}.xml" for number in range(FEEDS)]
        self._items: list[dict[str, str]] = [{} for _ in self._paths]
        self._etags: dict[str, str] = {}
        self._events, self._packs = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._sendings: list[Future[None]] = []
        self._closed = Flag()
        self.feeds = [self._publish(number) for number in range(FEEDS)]

    def release(self, portion: Portion) -> None:
        """Live events and backfills take turns, so that one document arrives on two topics."""
        priority = Priority.BACKFILL if len(self._sendings) % 2 else Priority.LIVE
        self._sendings.append(self._events.submit(self._insist, self._send_events, portion.events, priority))
        if portion.pack:
            self._sendings.append(self._packs.submit(self._insist, self._send_pack, *portion.pack))
        for feed, name, text in portion.entries:
            self._items[feed][name] = item(name, text)
            self._publish(feed)

    def is_sending(self) -> bool:
        return not all(sending.done() and sending.result() is None for sending in self._sendings)

    def is_through(self, connection: Connection) -> bool:
        """The collector saves a feed's ETag when Kafka has its entries."""
        collected = dict(connection.execute("SELECT url, etag FROM feeds WHERE url = ANY(%s)", [self.feeds]).fetchall())
        return not self.is_sending() and collected == self._etags

    def close(self) -> None:
        self._closed.set()
        for thread in (self._events, self._packs):
            thread.shutdown(wait=False, cancel_futures=True)

    def _publish(self, feed: int) -> str:
        body = rss(*self._items[feed].values())
        etag = f'"{crc32(body.encode())}"'
        url = self._site.serve(self._paths[feed], answer(body, ETag=etag))
        self._etags[url] = etag
        return url

    def _insist(self, send: Callable[..., None], *arguments: object) -> None:
        outage, closed = retry_if_exception_type(UnavailableError), stop_when_event_set(self._closed)
        Retrying(retry=outage, stop=closed, wait=wait_fixed(1))(send, *arguments)

    def _send_events(self, events: list[Event], priority: Priority) -> None:
        sourced = [Sourced("workload", event) for event in events]
        if error := Ingestion(self._settings, _quiet, _quiet).run(sourced, False, priority).error:
            raise UnavailableError(error)

    def _send_pack(self, pack: str, files: dict[str, str]) -> None:
        """Only the first half of `kvarn tender`. The second would retry files that have failed."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        for name, text in files.items():
            (self._folder / name).write_text(text, "utf-8")
        ingestion = Ingestion(self._settings, _quiet, _quiet)
        send_pack(self._settings, ingestion, MatrixFiles(pack, _quiet), [self._folder], add=False)
