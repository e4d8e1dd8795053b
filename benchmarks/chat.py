"""The time of a turn in a chat, with a week of many articles.

    python -m benchmarks.chat STORE_URL [ARTICLES]

The store must have some articles, and nobody connected. It is cloned, and the clone is dropped afterwards.

Real: the texts, their index terms, sketches and stories, the embedder, and the whole turn through `respond`.
Stand-in: the week's articles are copies of the store's, with their originals' vectors and dates spread evenly. The
model is scripted and replies at once, so a turn with it takes only the server's own share.
"""

import asyncio
import json
import re
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from statistics import median
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from answers.chat.memory import learn, open_chat, reader_of
from answers.chat.news.subjects import SUBJECTS
from answers.chat.turn import respond
from answers.resources import Resources
from answers.search import load_embedders
from benchmarks.large_store import COLUMNS
from schemas.access import OWNER
from schemas.chat import Act, Intent, Message
from schemas.settings import Settings
from store.database import Connection, connect
from store.pool import Pool
from store.schema import migrate
from tests.scripted import MODEL, ScriptedServer, results_in

ROUNDS, AT_ONCE, INTERESTS, QUOTED = 5, 20, 50, 5
CITABLE = re.compile(r'"cite": "(\[\d+\])"[^{}]*?"text": "([^"\\“”]{1,150})(?=[ "])')
READER = reader_of(OWNER, None)
CHAT = [
    "What is the news of the last 7 days?",
    "More on the third one",
    "Make that a podcast script",
    "Tell me yesterday's news",
    "Hot today, isn't it",
    "What do you know about me?",
    "What has been said about inflation?",
]
COPIES = """CREATE TEMPORARY TABLE copies AS
SELECT document_id AS seed, document_id || '~' || round AS id, nextval('document_numbers') AS place,
       story_id + round * 1000000000::bigint AS story, now() - random() * interval '6 days' AS moment
FROM generate_series(1, %(size)s / (SELECT count(*) FROM story_articles) + 1) AS round, story_articles
ORDER BY round LIMIT %(size)s"""
ANEW = {
    "document_id": "copies.id",
    "number": "place",
    "story_id": "story",
    "dated_at": "moment",
    "published_at": "moment",
    "published_on": "moment::date",
}


@contextmanager
def clone_of(url: str, size: int) -> Iterator[str]:
    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(make_conninfo(url, dbname="postgres"), autocommit=True) as server:
        server.execute(f'CREATE DATABASE {name} TEMPLATE "{conninfo_to_dict(url)["dbname"]}"')
        try:
            migrate(clone := make_conninfo(url, dbname=name))
            with connect(clone) as connection:
                fill_week(connection, size)
            yield clone
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def fill_week(connection: Connection, size: int) -> None:
    """Foreign keys go unchecked, as the copies have no revisions."""
    connection.execute("SET session_replication_role = replica")
    connection.execute("SELECT setval('document_numbers', nextval('document_numbers') + nextval('story_numbers'))")
    connection.execute("SELECT setseed(0)")
    connection.execute(COPIES, {"size": size})
    for table in ("texts", "terms", "sketches", "story_articles"):
        names = (name for (name,) in connection.execute(f"{COLUMNS} ORDER BY attnum", [table]))
        values = ", ".join(ANEW.get(name, name) for name in names)
        connection.execute(f"INSERT INTO {table} SELECT {values} FROM copies JOIN {table} ON document_id = seed")
    connection.execute("VACUUM ANALYZE")


def teach_interests(resources: Resources, person: str) -> None:
    """Every broad subject, each of which is sought by many words, and then the commonest keywords."""
    with resources.pool.connection() as connection:
        common = connection.execute("SELECT keyword FROM keywords GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 50")
        likes = [*(subject.names[0] for subject in SUBJECTS), *(keyword for (keyword,) in common)][:INTERESTS]
    chat = open_chat(resources.pool, READER, None, person)
    for like in likes:
        chat = learn(
            resources.pool, chat, Intent(act=Act.TALK, mode="chatty", language="en", question="", likes=[like])
        )
    print(f"{person} has {len(chat.memory.interests)} interests")


def instant(request: dict[str, Any]) -> object:
    """The assistant changes nothing and the desk approves. The writer quotes the sources that it was given last."""
    if form := request.get("response_format"):
        return {"mark": 5} if '"mark"' in json.dumps(form) else {"act": "ask"}
    shown = [dict(CITABLE.findall(json.dumps(result, ensure_ascii=False))) for result in results_in(request)]
    quoted = list(next(filter(None, reversed(shown)), {}).items())[:QUOTED]
    return "\n".join(f"{n}. The source says “{words}” {cite}." for n, (cite, words) in enumerate(quoted, 1))


async def converse(resources: Resources, person: str) -> list[tuple[float, str]]:
    """The milliseconds and the outcome of each turn."""
    chat, turns = None, []
    for words in CHAT:
        started = time.perf_counter()
        turn = await respond(resources, OWNER, READER, Message(message=words, chat=chat, person=person), lambda _: None)
        chat = turn.chat
        turns.append((1000 * (time.perf_counter() - started), f"{turn.mode}, {turn.outcome}"))
    return turns


def report(title: str, chats: Sequence[list[tuple[float, str]]]) -> None:
    print(f"{title}: median and longest of {len(chats)}, in ms")
    for words, turns in zip(CHAT, zip(*chats, strict=True), strict=True):
        times = [took for took, _ in turns]
        print(f"  {median(times):7.0f} {max(times):7.0f}  {words} ({turns[-1][1]})", flush=True)


async def measure(resources: Resources) -> None:
    teach_interests(resources, "Keen")
    report("The first chat after a start", [await converse(resources, "Keen")])
    report("A new reader", [await converse(resources, f"Reader {n}") for n in range(ROUNDS)])
    report(f"{INTERESTS} interests", [await converse(resources, "Keen") for _ in range(ROUNDS)])
    report("At once", await asyncio.gather(*(converse(resources, f"Caller {n}") for n in range(AT_ONCE))))
    with ScriptedServer(instant) as server:
        models = {"models": {"instant": {"name": MODEL, "urls": [server.url]}}}
        settings = resources.settings.replacing(models | {"roles": {"assistant": {"model": "instant"}}})
        scripted = replace(resources, settings=settings)
        report("An instant model", [await converse(scripted, f"Listener {n}") for n in range(ROUNDS)])


def main(url: str, size: str = "5000") -> None:
    with clone_of(url, int(size)) as clone, Pool(clone) as pool:
        settings = Settings(database_url=clone)
        asyncio.run(measure(Resources(settings, pool, load_embedders(settings))))


if __name__ == "__main__":
    main(*sys.argv[1:])
