"""Search through HTTP on a large store: latency, throughput, hard cases and vector recall.

    python -m benchmarks.search DATABASE_URL

The store is one that `benchmarks.large_store` has filled. No search is made twice in a run. A third are titles, a third
one to three words of a text, and a third five to twelve words in a row.

CPU time, in ms for each search, is that of the service and of its Postgres processes, which must be on this machine.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import psutil
from more_itertools import chunked, interleave, take, unique_everseen
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from benchmarks.meter import processor_seconds
from jobs.embedding.embedder import Embedder
from jobs.terms.words import WORD, is_stop_word
from ops.stack.layout import PORTS
from ray_cluster.ports import free_among
from schemas.loopback import LOOPBACK
from schemas.settings import Settings, load_settings
from store.database import Connection, connect

RATE, SECONDS, OVERLOAD = 100, 10, 300
COMMON_WORDS = ["Sverige", "regeringen", "talman", "fråga", "viktigt", "år", "och", "att", "politik", "människor"]
NARROW_FILTERS = {
    "speaker": "SELECT value FROM labels WHERE field = 'speaker' GROUP BY 1 ORDER BY md5(value) LIMIT 20",
    "party": "SELECT value FROM labels WHERE field = 'party' GROUP BY 1",
    "day": "SELECT published_on::text FROM texts GROUP BY 1 ORDER BY md5(published_on::text) LIMIT 20",
}
HEADINGS = ("requests", "errors", "a second", "p50 ms", "p95 ms", "most ms", "own CPU", "PG CPU")
BACKENDS = """SELECT pid FROM pg_stat_activity
              WHERE datname = current_database() AND pid <> pg_backend_pid() AND query !~ 'heartbeats|^$'"""
SAMPLE = "SELECT title, left(text, 1500) FROM seeds.texts WHERE length(text) > 500 ORDER BY document_id"
VECTORS = """SELECT document_id, count(*), string_agg(substr(halfvec_send(embedding), 5), '') FROM vectors
             WHERE current GROUP BY 1"""


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float


class Round(NamedTuple):
    """Times are in milliseconds, and of the requests that were answered. Processor time is for each of them."""

    replies: list[Reply]
    p95: float
    own_cpu: float
    postgres_cpu: float


@dataclass(frozen=True)
class Service:
    port: int
    process: psutil.Process
    database: Connection

    def get(self, target: str, due: float | None = None) -> Reply:
        """Time counts from when the request was due, so a service that falls behind cannot hide it."""
        started = due or time.perf_counter()
        with closing(HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            connection.request("GET", target)
            response = connection.getresponse()
            return Reply(response.status, response.read(), time.perf_counter() - started)

    def at_rate(self, targets: Sequence[str], rate: int) -> list[Reply]:
        started, replies = time.perf_counter(), []
        with ThreadPoolExecutor(len(targets)) as callers:
            for place, target in enumerate(targets):
                time.sleep(max(0, (due := started + place / rate) - time.perf_counter()))
                replies.append(callers.submit(self.get, target, due))
        return [reply.result() for reply in replies]

    def measure(self, name: str, targets: Sequence[str], rate: int | None = None, callers: int = 1) -> Round:
        """Prints a row. All but the count of errors is about the requests that were answered."""
        before, started = self._cpu_seconds(), time.perf_counter()
        with ThreadPoolExecutor(callers) as threads:
            replies = self.at_rate(targets, rate) if rate else list(threads.map(self.get, targets))
        times = [1000 * reply.seconds for reply in replies if reply.status == HTTPStatus.OK]
        counts = (len(replies), len(replies) - len(times), len(times) / (time.perf_counter() - started))
        cpu = (self._cpu_seconds() - before) * 1000 / len(times)
        cells = [f"{figure:9.0f}" for figure in (*counts, *np.percentile(times, [50, 95, 100]))]
        print(f"{name:24}", *cells, *(f"{figure:9.1f}" for figure in cpu), flush=True)
        return Round(replies, float(np.percentile(times, 95)), *cpu)

    def _cpu_seconds(self) -> Any:
        backends = [psutil.Process(pid) for (pid,) in self.database.execute(BACKENDS)]
        return np.array([processor_seconds(group) for group in ([self.process], backends)])


@contextmanager
def running(url: str) -> Iterator[Service]:
    port = next(free_among(PORTS))
    with tempfile.TemporaryDirectory() as home, connect(url) as database:
        environment = os.environ | {"KVARN_HOME": home, "KVARN_DATABASE_URL": url, "KVARN_HTTP_PORT": str(port)}
        command = [str(Path(sys.executable).with_name("kvarn")), "serve", "http"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
            try:
                service = Service(port, psutil.Process(process.pid), database)
                patiently = retry(
                    retry=retry_if_exception_type(OSError), stop=stop_after_delay(60), wait=wait_fixed(0.2)
                )
                patiently(service.get)("/health/live")
                yield service
            finally:
                process.terminate()


def queries(database: Connection) -> Iterator[str]:
    draw, rows = random.Random(0), database.execute(SAMPLE).fetchall()
    titles = sorted({title for title, _ in rows if title})
    texts = [WORD.findall(text)[10:] for _, text in draw.sample(rows, 2 * len(titles))]
    telling = ([word for word in words if not is_stop_word(word)] for words in texts[::2])
    keywords = (" ".join(draw.sample(words, draw.randint(1, 3))) for words in telling)
    stretches = (" ".join(words[: draw.randint(5, 12)]) for words in texts[1::2])
    return unique_everseen(interleave(draw.sample(titles, len(titles)), keywords, stretches), str.lower)


def target(q: str, path: str = "/v1/search", /, **options: object) -> str:
    return f"{path}?{urlencode({'q': q} | options)}"


def common_words(service: Service) -> None:
    """These come first, while the service has read no word's postings."""
    service.measure("common word", [target(word) for word in COMMON_WORDS])
    service.measure("common word, facets", [target(word, "/v1/search/facets") for word in COMMON_WORDS])


def narrowed(service: Service, fresh: Iterator[str]) -> None:
    for name, statement in NARROW_FILTERS.items():
        fields = ("since", "until") if name == "day" else (name,)
        filters = [dict.fromkeys(fields, value) for (value,) in service.database.execute(statement)]
        service.measure(f"one {name}", [target(next(fresh), **own) for own in filters])
    service.measure("one party, one year", [target(q, party="V", since=2015, until=2015) for q in take(20, fresh)])
    service.measure("one kind", [target(q, kind="motion") for q in take(20, fresh)])
    service.measure("hits 41 to 50", [target(q, offset=40) for q in take(20, fresh)])


def overload(service: Service, fresh: Iterator[str]) -> None:
    targets = [target(q) for q in take(OVERLOAD * 3, fresh)]
    with ThreadPoolExecutor(1) as aside:
        health = aside.submit(service.at_rate, ["/health/live"] * 20, 4)
        replies = service.measure(f"hybrid, {OVERLOAD} a second", targets, OVERLOAD).replies
    print(f"  statuses {sorted({reply.status for reply in replies})}; meanwhile health gave", end=" ")
    print(f"{sorted({r.status for r in health.result()})} within {max(r.seconds for r in health.result()):.2f} s")


def nearest_ten(database: Connection, settings: Settings, asked: list[str]) -> list[set[str]]:
    """The documents of each query, by comparing every vector."""
    embedder = Embedder(settings.embedding, settings.cache, cpus=1)
    vectors = np.array([embedder.embed_query(q) for q in asked])
    ids: list[str] = []
    cosines = []
    for rows in chunked(database.cursor(binary=True).stream(VECTORS, size=200), 200):
        stored = np.frombuffer(b"".join(own for *_, own in rows), ">f2").reshape(-1, vectors.shape[1]).astype("f4")
        ids += [id for id, *_ in rows]
        cosines.append(np.maximum.reduceat(stored @ vectors.T, np.cumsum([0, *(count for _, count, _ in rows[:-1])])))
    return [{ids[n] for n in np.argpartition(-own, 10)[:10]} for own in np.concatenate(cosines).T]


def recall(replies: list[Reply], exact: list[set[str]]) -> float:
    found = [{hit["document_id"] for hit in json.loads(reply.body)} for reply in replies]
    return sum(map(len, map(set.intersection, exact, found))) / (10 * len(exact))


def print_headings() -> None:
    print(f"{'':24}", *(f"{heading:>9}" for heading in HEADINGS))


def main(url: str) -> None:
    with running(url) as service:
        fresh = queries(service.database)
        print_headings()
        common_words(service)
        service.measure("warming up", [target(q) for q in take(300, fresh)])
        service.measure("hybrid, one at a time", [target(q) for q in take(300, fresh)])
        service.measure("hybrid, four at a time", [target(q) for q in take(600, fresh)], callers=4)
        service.measure(f"hybrid, {RATE} a second", [target(q) for q in take(RATE * SECONDS, fresh)], RATE)
        narrowed(service, fresh)
        exact = nearest_ten(service.database, load_settings(), asked := take(200, fresh))
        replies = service.measure("semantic", [target(q, mode="semantic") for q in asked]).replies
        print(f"  recall@10 {recall(replies, exact):.3f}")
        overload(service, fresh)


if __name__ == "__main__":
    main(*sys.argv[1:])
