"""The demo: invented samples, taken the whole way through a stack of its own."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ops.ingest import Ingestion, IngestReport
from ops.matrix_files import MatrixFiles
from ops.stack.lifecycle import down, up
from ops.tender import read_pack
from schemas.errors import UnavailableError
from schemas.modes import Mode
from schemas.search import Hit, Search, Shown
from schemas.settings import Settings
from schemas.telling import Tell
from schemas.tenders import Matrix
from serving import client
from store.database import connect
from store.lookup import look_up
from store.reader import reader_url
from store.user_sql import run_sql
from streams.sources.files import read_paths

SAMPLES = Path(__file__).parent / "samples"
PACK = "sample"
SUMMARISED = ("speech:sample-karnkraft-1", "motion:sample-apotek")
SEARCHES = {
    "Words, whatever their inflection": Search(q="sjukvård", mode=Mode.TEXT, limit=2),
    "A word inside a Japanese sentence": Search(q="円安", mode=Mode.TEXT, limit=1),
    "Meaning, across languages": Search(q="why are the trains late?", mode=Mode.SEMANTIC, limit=2),
    "Both, the default, with a filter": Search(q="kärnkraft kostnad", speaker=["Bo Påhittad"], limit=1),
}
QUESTION = "SELECT speaker, party, count(*) AS speeches FROM api.speeches GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 3"


@dataclass(frozen=True)
class Tour:
    ingested: IngestReport
    summaries: list[Shown]
    searches: dict[str, list[Hit]]
    speakers: list[dict[str, object]]
    matrix: Matrix


@contextmanager
def demo_stack(own: Settings, keep: bool) -> Iterator[Settings]:
    """Shares only the downloads with the user's settings, so that no sample reaches their database or Kafka."""
    home = Path(tempfile.mkdtemp(prefix="kvarn-demo-")).resolve()
    settings = Settings.model_construct(home=home, cache=own.cache)
    kept = False
    try:
        yield up(settings, "Starting a stack for the demo in {home}.")
        kept = keep
    finally:
        if not kept:
            down(settings)
            shutil.rmtree(home)


def take_tour(settings: Settings, tell: Tell) -> Tour:
    ingested = Ingestion(settings, tell, lambda _: None).run(read_paths(sorted(SAMPLES.glob("*.jsonl"))), wait=True)
    if not ingested.succeeded:
        raise UnavailableError(f"The samples did not go through: {ingested.error or 'see above'}")
    with connect(settings.database_url) as connection:
        summaries = [look_up(connection, id) for id in SUMMARISED]
    searches = {title: client.search(settings.http_port, search) for title, search in SEARCHES.items()}
    table = run_sql(reader_url(settings), QUESTION, 10, 30)
    speakers = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    tender = read_pack(settings, MatrixFiles(PACK, tell), [SAMPLES / "tender"], False, lambda _: None)
    return Tour(ingested, summaries, searches, speakers, tender.matrix)
