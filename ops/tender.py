"""`kvarn tender`: a pack goes through Kafka and Ray, and comes back as a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import UUID

from answers.matrix.making import make_matrix, require_pack
from jobs.tenders import survey
from ops.ingest import Ingestion
from ops.matrix_files import MatrixFiles
from ops.waiting import poll_store
from ray_cluster.recipes import model_steps, short_of
from schemas.errors import UnavailableError
from schemas.events import Sourced
from schemas.ledger import Priority, RunProgress
from schemas.reprocessing import Selection
from schemas.settings import Settings
from schemas.telling import Tell
from schemas.tenders import Change, Matrix
from store import editions, stale
from store.database import Connection, connect
from store.packs import files_under_way, retry_earlier_failures, take_turn
from store.tallies import run_progress
from streams.sources.packs import store_pack


@dataclass(frozen=True)
class Outcome:
    """`news` are the changes since the pack's last matrix."""

    matrix: Matrix
    news: list[Change]
    work: RunProgress


def read_pack(settings: Settings, files: MatrixFiles, paths: Sequence[Path], add: bool, progress: Tell) -> Outcome:
    """Also reads again whatever failed before, and whatever other settings made."""
    pack, ingestion = files.pack, Ingestion(settings, files.tell, progress)
    with connect(settings.database_url) as connection:
        known = len(editions.changes(connection, pack))  # now, since the team may take up an edition meanwhile
    if paths:
        send_pack(settings, ingestion, files, paths, add)
    with connect(settings.database_url) as connection:
        require_pack(connection, pack)
        _queue_outdated(connection, settings, pack, ingestion.id)
        retry_earlier_failures(connection, pack, ingestion.id)
    wait = partial(_wait, settings, pack, ingestion.id, files.tell, progress)
    wait()
    with connect(settings.database_url) as connection:
        take_turn(connection, pack)
        work = wait()  # for what another command has sent meanwhile
        matrix = make_matrix(connection, pack, files.read_back)
        files.write(connection, matrix)
    return Outcome(matrix, matrix.changes[known:], work)


def send_pack(settings: Settings, ingestion: Ingestion, files: MatrixFiles, paths: Sequence[Path], add: bool) -> None:
    with connect(settings.database_url) as connection:
        take_turn(connection, files.pack)  # each manifest builds on the one before
        _send(settings, ingestion, store_pack(connection, files.pack, paths, add, files.is_own), files.tell)


def _queue_outdated(connection: Connection, settings: Settings, pack: str, run: UUID) -> None:
    for way in (stale.surveys(survey.recipe(settings.tenders)), *map(short_of, model_steps(settings))):
        stale.queue_stale(connection, way, run, Priority.LIVE, Selection(pack=pack))


def _send(settings: Settings, ingestion: Ingestion, events: list[Sourced], tell: Tell) -> None:
    """Returns when intake has taken them in."""
    for sourced in events:
        if sourced.event.deleted:
            tell(f"{sourced.origin} leaves the pack, as it is not among the files given. --add keeps a pack's files.")
    sent = ingestion.run(events, wait=False, priority=Priority.LIVE)
    if not sent.succeeded:
        raise UnavailableError(sent.error or "Kafka did not take the whole pack: see above.")
    for state in poll_store(settings, lambda connection: run_progress(connection, ingestion.id), tell):
        if state.taken >= sent.accepted:
            return


def _wait(settings: Settings, pack: str, run: UUID, tell: Tell, progress: Tell) -> RunProgress:
    def standing(connection: Connection) -> tuple[int, RunProgress]:
        return files_under_way(connection, pack), run_progress(connection, run)

    for left, work in poll_store(settings, standing, tell):
        if not left:
            break
        progress(f"Files to go: {left:,}" + (f". Replies from the model: {work.llm_calls:,}" if work.llm_calls else ""))
    return work
