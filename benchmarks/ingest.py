"""`kvarn ingest --wait` against its peers: the same speeches, model, cores and Postgres, one after the other.

    python -m benchmarks.ingest ARCHIVE.zip [SPEECHES] [PEER...]

Kvarn is timed as a whole command on a warm stack. Peers get cleaned text, and are timed without start-up.
"""

import json
import random
import sys
import time
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from benchmarks.harness import Stack, events_in, scratch_stack
from benchmarks.meter import commands_seconds, processor_seconds
from benchmarks.peers import PEERS, run_peer
from jobs.cleaning import clean
from jobs.embedding.embedder import Embedder
from jobs.passages import split
from jobs.sentences import find_sentences
from ops.stack.layout import KVARN_SERVICES, SERVERS
from ops.stack.ray_head import usable_cpus
from schemas.settings import load_settings

WARM_UP = 30


def bare_embedder_seconds(warm_up: list[str], texts: list[str]) -> float:
    """The model alone, on all passages at once, already tokenised."""
    settings = load_settings()
    embedder = Embedder(settings.embedding, settings.cache, usable_cpus())
    for batch in (warm_up, texts):
        passages = [p.token_ids for text in batch for p in split(text, find_sentences(text), embedder.tokenizer)]
        started = time.perf_counter()
        embedder.embed(passages)
    return time.perf_counter() - started


def profiled_ingest(stack: Stack, events: Path) -> float:
    """Prints each part's share of the cores, and gives the seconds. Ray's share has the workers, and so the model."""

    def spent() -> dict[str, float]:
        services = {name: processor_seconds(stack.processes(name)) for name in SERVERS + KVARN_SERVICES}
        return services | {"the command": commands_seconds()}

    before, seconds = spent(), stack.seconds("ingest", events, "--wait")
    print(", ".join(f"{part} {(now - before[part]) / seconds / usable_cpus():.1%}" for part, now in spent().items()))
    return seconds


def peer_seconds(stack: Stack, peer: str, documents: Path) -> float:
    server = stack.json("status")["services"]["postgres"]["address"]
    name = peer.replace("-", "_")
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return float(run_peer(peer, documents, make_conninfo(server, dbname=name))["seconds"])


def main(archive: str, count: str = "400", *peers: str) -> None:
    drawn = random.Random(0).sample(events_in(Path(archive)), int(count) + WARM_UP)
    warm_up, events = drawn[:WARM_UP], drawn[WARM_UP:]
    texts = {event.document_id: clean(event).text for event in events}
    with scratch_stack() as stack:
        documents = stack.folder / "documents.jsonl"
        documents.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()))
        stack.run("ingest", stack.write("warm-up.jsonl", warm_up), "--wait")
        ours = profiled_ingest(stack, stack.write("speeches.jsonl", events))

        def show(name: str, seconds: float) -> None:
            print(f"{name:24}{len(events) / seconds:7.1f} speeches/s   Kvarn: {seconds / ours:.2f} times", flush=True)

        show("kvarn ingest --wait", ours)
        show("bare embedder", bare_embedder_seconds([clean(event).text for event in warm_up], list(texts.values())))
        for peer in peers or PEERS:
            show(peer, peer_seconds(stack, peer, documents))


if __name__ == "__main__":
    main(*sys.argv[1:])
