"""Moves Kvarn's whole store between two databases, through the same plan, copy and checkpoint as any table."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from uuid import uuid4

from ops.migration import engine
from ops.migration.addresses import shown
from ops.migration.planning import make_plan
from ops.migration.run import Load
from ops.migration.way_back import typed
from schemas.errors import KvarnError, SetupError, UnavailableError
from schemas.migration import Outcome, Request
from schemas.telling import Tell
from store import receiving
from store.custody import (
    Custody,
    close,
    custody,
    reopen,
    require_open,
    row_counts,
    set_custody,
    store_tables,
    turn_to_move,
)
from store.database import Connection, connect
from store.schema import migrate


def measure_store(source: str) -> list[Load]:
    with connect(source) as old:
        rows = row_counts(old)
        return [Load(f"kvarn.{name}", rows[name], size, False) for name, size in store_tables(old).items()]


def check_move(source: str, destination: str) -> None:
    """Raises what forbids the move, and changes nothing."""
    with _both_ends(source, destination):
        pass


def move_store(source: str, destination: str, outcome: Outcome, progress: Tell) -> None:
    """A failure reopens the source. After a kill it stays closed, and the next run goes on with the rows it finds."""
    with _both_ends(source, destination) as (old, new):
        if _has_opened(custody(old), custody(new)):
            return
        migrate(source)
        migrate(destination)
        here, there = custody(old), custody(new)
        assert here
        resumes = _is_same_move(here, there)
        leaving = Custody(here.store, "leaving", here.move if resumes else uuid4(), shown(destination))
        arriving = replace(leaving, state="arriving", other=shown(source))
        with _closed(old, source, leaving):
            if not resumes:
                receiving.make_room(new, arriving, old)
            counts = row_counts(old)
            _copy(source, destination, counts, outcome, progress)
            _require_no_others(counts, row_counts(new))
            receiving.carry_sequences(old, new)
            receiving.build_indexes(new, progress)
        set_custody(old, replace(leaving, state="left"))
        set_custody(new, replace(arriving, state="open"))


@contextmanager
def _both_ends(source: str, destination: str) -> Iterator[tuple[Connection, Connection]]:
    with connect(source) as old, connect(destination) as new, turn_to_move(old), turn_to_move(new):
        if not store_tables(old):
            raise SetupError(f"{shown(source)} holds no store of Kvarn's. Check database_url.")
        here, there = custody(old), custody(new)
        if here and here.state != "leaving" and not (here.state == "left" and _is_same_move(here, there)):
            require_open(old)
        if not (_has_opened(here, there) or _holds_a_part(here, there)):
            _require_vacant(new, destination)
        yield old, new


def _is_same_move(here: Custody | None, there: Custody | None) -> bool:
    """The source has stayed closed since the destination began to fill."""
    return bool(here and there and here.state != "open" and here.move == there.move)


def _has_opened(here: Custody | None, there: Custody | None) -> bool:
    return _is_same_move(here, there) and there is not None and there.state == "open"


def _holds_a_part(here: Custody | None, there: Custody | None) -> bool:
    return bool(here and there and there.store == here.store and there.state == "arriving")


def _require_vacant(new: Connection, destination: str) -> None:
    try:
        if (there := custody(new)) and there.state != "open":
            raise SetupError("It is one end of another move. Name an empty database.")
        receiving.check_vacant(new)
    except SetupError as error:
        raise SetupError(f"The store cannot move to {shown(destination)}. {error}") from error


@contextmanager
def _closed(old: Connection, source: str, leaving: Custody) -> Iterator[None]:
    try:
        close(old, leaving)
        yield
    except BaseException:
        with suppress(UnavailableError), connect(source) as again:
            reopen(again)
        raise


def _copy(source: str, destination: str, counts: dict[str, int], outcome: Outcome, progress: Tell) -> None:
    """The ledger's size swings too fast for the planner, so the checkpoint is given exact counts to expect."""
    request = Request(source, destination, tuple(typed("kvarn", name) for name in counts if counts[name]))
    plan = make_plan(request)
    tables = [replace(table, estimate=counts[table.source.name]) for table in plan.tables]
    engine.migrate(request, replace(plan, tables=tables), outcome, progress)
    if reason := outcome.refused:
        outcome.refused = None  # it comes back as the error, after the source has reopened
        raise KvarnError(reason)


def _require_no_others(wanted: dict[str, int], found: dict[str, int]) -> None:
    """The checkpoint lets a destination have rows of its own, and a store must have none."""
    if tables := [name for name, rows in found.items() if rows != wanted.get(name, 0)]:
        raise SetupError(
            f"Something else has written to {', '.join(tables)} at the destination. Stop it, and try again."
        )
