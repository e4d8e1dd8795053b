"""A service sends a pack's events, and cannot wait as long as a command does."""

from uuid import uuid4

from tenacity import Retrying, retry_if_result, stop_after_delay, wait_exponential

from schemas.errors import BadInputError, UnavailableError
from schemas.events import Rejection, Sourced
from schemas.ledger import Priority
from schemas.settings import Settings
from store.database import Connection
from store.packs import retry_earlier_failures
from store.tallies import run_progress
from streams.kafka import check_kafka
from streams.producer import Sender

INTAKE_SECONDS = 60


def hand_in(settings: Settings, connection: Connection, pack: str, events: list[Sourced]) -> None:
    """Returns when intake has them, since the pack's next manifest builds on this one. Failed files are tried again."""
    run = uuid4()
    sender = Sender(settings, run, _refuse)
    check_kafka(settings)
    for sourced in events:
        sender.send(sourced, Priority.LIVE)
    sender.flush()
    Retrying(
        retry=retry_if_result(lambda progress: progress.taken < len(events)),
        wait=wait_exponential(0.02, 0.5),
        stop=stop_after_delay(INTAKE_SECONDS),
        retry_error_callback=_give_up,
    )(run_progress, connection, run)
    retry_earlier_failures(connection, pack, run)


def _refuse(rejection: Rejection) -> None:
    raise BadInputError(f"{rejection.origin}: {rejection.reason}")


def _give_up(_: object) -> None:
    raise UnavailableError("Intake has not taken the files in. Send them again when `kvarn status` shows it running.")
