"""Stories: how well articles are grouped, what placing one costs as the archive grows, and a week's digest.

    python -m benchmarks.stories POSTGRES_URL [ARTICLES.jsonl]

The URL is a superuser's, such as the one in `kvarn status`: a scratch database is made there.
Each line of the file has `id`, `outlet`, `published`, `title`, `text` and the right `event`.
"""

import json
import random
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from math import comb
from pathlib import Path
from statistics import fmean

import numpy as np
from more_itertools import chunked

from answers.news.digest import digest
from answers.news.periods import Period
from benchmarks.databases import scratch_store
from jobs.embedding.batching import unit
from jobs.embedding.embedder import Embedder
from jobs.preparation import Prepare
from jobs.stories.clues import clues
from ray_cluster.riders.stories import place_articles
from schemas.settings import Settings
from schemas.stories import Article, Placement, Sketch
from store import stories
from store.database import Connection

ONE_DATE = datetime(2024, 6, 15, 12, tzinfo=UTC)
BATCHES = (1, 1, 4, 16, 64, 180)  # one order of arrival for each
SIZES, TIMED, DIGESTED = (4_000, 40_000), 192, 5_000

ADD_TEXTS = """
WITH given AS (SELECT * FROM unnest(%s::text[], %s::text[]) AS given (id, title)),
     heads AS (INSERT INTO documents (id, kind, revision, dated, record_time, record_offset)
               SELECT id, 'article', 1, false, 0, 0 FROM given),
     originals AS (INSERT INTO revisions SELECT id, 1, now(), '', '' FROM given),
     gists AS (INSERT INTO summaries SELECT id, 'builtin', '', repeat('A summary. ', 25), '[]', '[]', '{}' FROM given)
INSERT INTO texts (document_id, revision, kind, title, language, url, speakers, parties, recipe, passage_recipe,
                   terms_recipe, metadata, text)
SELECT id, 1, 'article', title, 'en', 'https://news.example/' || id, '{}', '{}', '', '', '', '{"feed": "News"}', ''
FROM given
"""


def main(server: str, path: str | None = None) -> None:
    if path:
        settings = Settings()
        with scratch_store(server) as connection:
            quality(connection, Prepare(Embedder(settings.embedding, settings.cache, 2)), Path(path))
    with scratch_store(server) as connection:
        cost(connection)
    with scratch_store(server) as connection:
        week(connection)


def quality(connection: Connection, step: Prepare, path: Path) -> None:
    rows = {row["id"]: row for row in map(json.loads, path.read_text("utf-8").splitlines())}
    events = {id: row["event"] for id, row in rows.items()}
    add_texts(connection, {id: row["title"] for id, row in rows.items()})
    real_dates = {id: datetime.fromisoformat(row["published"]).replace(tzinfo=UTC) for id, row in rows.items()}
    for name, length in (("whole text", None), ("title and 300 characters", 300)):
        sketches = {id: sketch(step, row, length) for id, row in rows.items()}
        for dating, dates in (("one date", dict.fromkeys(rows, ONE_DATE)), ("real dates", real_dates)):
            found = [grouped(connection, sketches, dates, seed, batch) for seed, batch in enumerate(BATCHES)]
            scores = [f1(placed, events) for placed in found]
            print(f"{name}, {dating}: F1 {fmean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})")


def sketch(step: Prepare, row: Mapping[str, str], length: int | None) -> Sketch:
    event = {"kind": "article", "source_id": row["id"], "title": row["title"], "text": row["text"][:length]}
    [prepared] = step.run([json.dumps(event | {"metadata": {"feed": row["outlet"]}}).encode()], lambda _: {}, None)
    return prepared.sketch


def grouped(
    connection: Connection, sketches: Mapping[str, Sketch], dates: Mapping[str, datetime], seed: int, batch: int
) -> dict[str, int]:
    connection.execute("TRUNCATE story_articles, sketches, clues")
    order = random.Random(seed).sample(list(sketches), len(sketches))
    place(connection, [Article(id, n, None, dates[id], sketches[id]) for n, id in enumerate(order, 1)], batch)
    return dict(connection.execute("SELECT document_id, story_id FROM api.story_articles"))


def f1(placed: Mapping[str, int], events: Mapping[str, str]) -> float:
    def pairs(groups: Iterable[object]) -> int:
        return sum(comb(size, 2) for size in Counter(groups).values())

    return 2 * pairs((placed[id], events[id]) for id in placed) / (pairs(events.values()) + pairs(placed.values()))


def cost(connection: Connection) -> None:
    """The commit belongs to publishing, so its wait for the disk is left out."""
    connection.execute("SET synchronous_commit = off")
    articles, stored = invented(), 0
    for size in SIZES:
        fill(connection, [next(articles) for _ in range(size - stored)])
        connection.execute("ANALYZE")
        stored = size
        for batch in (1, 32):
            new = [next(articles) for _ in range(TIMED)]
            add_texts(connection, {article.id: article.sketch.title for article in new})
            started = time.perf_counter()
            place(connection, new, batch)
            each = (time.perf_counter() - started) / TIMED * 1000
            print(f"{size:,} articles with one date, batches of {batch}: {each:.1f} ms an article")


def week(connection: Connection) -> None:
    articles = invented(timedelta(weeks=1) / DIGESTED)
    fill(connection, [next(articles) for _ in range(DIGESTED)])
    connection.execute("ANALYZE")
    started = time.perf_counter()
    found = digest(connection, Period(ONE_DATE, ONE_DATE + timedelta(days=8), UTC))
    print(f"digest of {DIGESTED:,} articles in {len(found.stories):,} stories: {time.perf_counter() - started:.2f} s")


def invented(interval: timedelta = timedelta()) -> Iterator[Article]:
    """Events with one to three articles each. A word is its rank in a language that follows Zipf's law."""
    rng, number = np.random.default_rng(0), 0
    while True:
        story, words, meaning = number + 1, rng.zipf(1.15, 50), rng.normal(size=384)
        for _ in range(rng.choice([1, 1, 1, 1, 2, 3])):
            number += 1
            own = np.unique(np.concatenate([words, rng.zipf(1.15, 30)]) % 500_000).astype(np.int32)
            near = unit(meaning + rng.normal(0, 0.5, 384)).astype(np.float16)
            roles = (own % 16 == 0).astype(np.uint8)
            made = Sketch("", "A title", "en", number % 200 + 1, own, np.ones(len(own), np.float16), roles, near)
            yield Article(f"article:{number}", number, story, ONE_DATE + number * interval, made)


def fill(connection: Connection, articles: Sequence[Article]) -> None:
    """As if they had been placed, and rightly."""
    for some in chunked(articles, 4000):
        add_texts(connection, {article.id: article.sketch.title for article in some})
        stories.write_sketches(connection, {a: clues(a.sketch, a.sketch.words * 1.0) for a in some})
        stories.write_placement(connection, some, Placement({a.number: a.story for a in some}))


def add_texts(connection: Connection, titles: Mapping[str, str | None]) -> None:
    connection.execute(ADD_TEXTS, [list(titles), list(titles.values())])


def place(connection: Connection, articles: Sequence[Article], batch: int) -> None:
    for some in chunked(articles, batch):
        with connection.transaction():
            place_articles(connection, [Article(a.id, a.number, None, a.dated_at, a.sketch) for a in some])


if __name__ == "__main__":
    main(*sys.argv[1:])
