"""How often each search mode finds a right answer, with documents taken through the real ledger and steps.

    python -m benchmarks.retrieval POSTGRES_URL FOLDER       documents.jsonl (id, text), queries.jsonl (query, relevant)
    python -m benchmarks.retrieval POSTGRES_URL ARCHIVE.zip  Riksdag speeches, untitled, sought by their titles

The URL is that of a role that may create databases. One is made for the run, and dropped.
"""

import json
import random
import sys
import time
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import mean

from answers.search import search
from benchmarks.databases import scratch_store
from jobs.embedding.embedder import Embedder
from jobs.preparation import Prepare
from ray_cluster.preparing import prepare_batch
from schemas.events import Event, Sourced
from schemas.kinds import Kind
from schemas.ledger import Place, Record
from schemas.modes import Mode
from schemas.search import Search
from schemas.settings import load_settings
from store import ledger
from store.arrivals import accept
from store.database import Connection
from store.vectors import use_embedding
from streams.sources.files import read_paths

MOST_TITLES = 300

Task = tuple[list[Event], list[tuple[str, set[str]]]]


def questions_and_answers(folder: Path) -> Task:
    documents, queries = (
        list(map(json.loads, (folder / f"{name}.jsonl").read_bytes().splitlines())) for name in ("documents", "queries")
    )
    events = [Event(kind=Kind.ARTICLE, source_id=document["id"], text=document["text"]) for document in documents]
    return events, [(query["query"], {f"article:{id}" for id in query["relevant"]}) for query in queries]


def titles_and_texts(archive: Path) -> Task:
    """One speech for each debate heading, drawn with a fixed seed."""
    by_title = defaultdict(list)
    for read in read_paths([archive]):
        if isinstance(read, Sourced) and read.event.title:
            by_title[read.event.title].append(read.event.model_copy(update={"title": None}))
    draw = random.Random(0)
    titles = draw.sample(sorted(by_title), min(MOST_TITLES, len(by_title)))
    chosen = {title: draw.choice(by_title[title]) for title in titles}
    return list(chosen.values()), [(title, {event.document_id}) for title, event in chosen.items()]


def publish(connection: Connection, embedder: Embedder, events: list[Event]) -> None:
    use_embedding(connection, embedder.recipe)
    now, worker = time.time_ns() // 10**6, uuid.uuid4()
    accept(connection, [Record("benchmark", None, event.to_bytes(), Place(now, n)) for n, event in enumerate(events)])
    while batch := ledger.lease(connection, Prepare.name, worker, ledger.Appetite(budget=50_000)):
        prepare_batch(connection, Prepare(embedder), batch)


def report(connection: Connection, embedder: Embedder, queries: list[tuple[str, set[str]]]) -> None:
    print(f"{len(queries)} queries\nmode      top 1  top 5  top 10  MRR@10")
    for mode in Mode:
        ranks = []
        for query, relevant in queries:
            hits = search(connection, embedder, Search(q=query, mode=mode))
            ranks.append(next((n for n, hit in enumerate(hits, 1) if hit.document_id in relevant), float("inf")))
        shares = (f"{mean(rank <= top for rank in ranks):7.1%}" for top in (1, 5, 10))
        print(f"{mode:8}{''.join(shares)}{mean(1 / rank for rank in ranks):9.3f}")


def main(server_url: str, path: str) -> None:
    events, queries = (questions_and_answers if Path(path).is_dir() else titles_and_texts)(Path(path))
    settings = load_settings()
    embedder = Embedder(settings.embedding, settings.cache, cpus=2)
    with scratch_store(server_url) as connection:
        publish(connection, embedder, events)
        report(connection, embedder, queries)


if __name__ == "__main__":
    main(*sys.argv[1:])
