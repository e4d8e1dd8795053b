"""Twenty English questions through a real small model: how each ends, and what the guards catch.

    python -m benchmarks.asking [QUESTIONS.txt]

It asks the store that the settings name, and adds to its log of calls and missteps.
The file has a question on each line. Without one, they are made from the titles of the store's English documents.
"""

import asyncio
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

from answers.asking import ask
from answers.resources import Resources
from answers.search import load_embedders
from ops.cli.reaching import running_stack
from schemas.access import OWNER
from schemas.answers import Answer
from schemas.settings import load_settings
from store.database import Connection
from store.missteps import records
from store.pool import Pool
from tests.real_servers.servers import KEY, SMALL_MODEL, llama_cpp

QUESTIONS, AT_ONCE = 20, 4
WINDOW = 1024  # a small window makes the agent trim its results, and the run short
ASSISTANT = {"model": "small", "max_tokens": 64}
UNANSWERABLE = ["How many moons does the planet Vexilon have?", "What is the recipe for my aunt's plum cake?"]
TITLES = """SELECT title FROM api.documents WHERE language = 'en' AND title LIKE '%% %% %%'
GROUP BY title ORDER BY md5(title) LIMIT %s"""


def made_questions(connection: Connection) -> list[str]:
    titles = connection.execute(TITLES, [QUESTIONS - len(UNANSWERABLE)])
    return [*(f"What is reported about this: {title.rstrip('.?!')}?" for (title,) in titles), *UNANSWERABLE]


def timed(resources: Resources, question: str) -> tuple[Answer, float]:
    started = time.perf_counter()
    answer = asyncio.run(ask(resources, OWNER, question))
    seconds = time.perf_counter() - started
    print(f"{question}\n  {answer.outcome}, {seconds:.0f} s, {len(answer.sources)} sources: {answer.answer[:300]!r}")
    print(*(f"  note: {note}\n" for note in answer.notes), sep="", flush=True)
    return answer, seconds


def main(file: str | None = None) -> None:
    settings, started = load_settings(), datetime.now(UTC)
    settings = settings if settings.database_url else running_stack()
    with llama_cpp(SMALL_MODEL, AT_ONCE, WINDOW) as url, Pool(settings.database_url) as pool:
        models = {"small": {"name": SMALL_MODEL, "urls": [url], "api_key": KEY}}
        settings = settings.replacing({"models": models, "roles": {"assistant": ASSISTANT}})
        resources = Resources(settings, pool, load_embedders(settings))
        with pool.connection() as connection:
            questions = Path(file).read_text("utf-8").splitlines() if file else made_questions(connection)
        with ThreadPoolExecutor(AT_ONCE) as askers:
            answers, seconds = zip(*askers.map(partial(timed, resources), filter(None, questions)), strict=True)
        with pool.connection() as connection:
            print(*(record for record in records(connection, started) if record.model == SMALL_MODEL))
    print(dict(Counter(answer.outcome.value for answer in answers)), f"median {median(seconds):.0f} s")
    print(f"{sum(bool(answer.sources or answer.tables) for answer in answers)} of {len(answers)} cite something")


if __name__ == "__main__":
    main(*sys.argv[1:])
