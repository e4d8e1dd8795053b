"""A pack's matrix for the HTTP service. It is cached until the pack changes, but for the team's cells.

`look` records nothing: it issues the next edition in a transaction that is rolled back, so the ids and amendments shown
are those that the edition will have. `take_up` really issues it, when the team acts on the pack.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from threading import Lock

from answers.matrix.making import read_stored, require_pack
from jobs.tenders.amendments import recognise
from schemas.tenders import Matrix, PackState
from store import editions, packs
from store.database import Connection, snapshot
from store.decisions import decisions
from store.pool import Pool

PACKS_KEPT = 8


@dataclass(frozen=True)
class View:
    """`is_ahead` says that the matrix has something that no edition has had."""

    state: PackState
    matrix: Matrix
    is_ahead: bool


@dataclass
class _Kept:
    lock: Lock = field(default_factory=Lock)
    key: tuple[str | None, bool] | None = None
    view: View | None = None


def pack_states(pool: Pool, offset: int, limit: int) -> tuple[int, list[PackState]]:
    """How many packs there are, and some of them by name."""
    with pool.connection() as connection:
        names = packs.pack_names(connection)
        return len(names), [packs.state_of(connection, pack) for pack in names[offset : offset + limit]]


def pack_state(pool: Pool, pack: str) -> PackState:
    with pool.connection() as connection:
        require_pack(connection, pack)
        return packs.state_of(connection, pack)


def look(pool: Pool, pack: str) -> View:
    with pool.connection() as connection, snapshot(connection):
        require_pack(connection, pack)
        state, decided = packs.state_of(connection, pack), decisions(connection, pack)
        key = packs.stamp(connection, pack), not state.files_left
    kept = _kept(pool, pack)
    with kept.lock:
        if not kept.view or kept.key != key:
            kept.view, kept.key = _foreseen(pool, state), key
        return View(state, replace(kept.view.matrix, unread=state.unread, decisions=decided), kept.view.is_ahead)


def take_up(pool: Pool, pack: str) -> View:
    """For one who is to work on it, and whose ids must therefore last."""
    if not (view := look(pool, pack)).is_ahead:
        return view
    with pool.connection() as connection:
        issue_if_settled(connection, pack)
    return look(pool, pack)


def issue_if_settled(connection: Connection, pack: str) -> None:
    """Half a pack would be recorded as clauses that leave and come back."""
    with connection.transaction():
        if packs.try_turn(connection, pack) and not packs.state_of(connection, pack).files_left:
            editions.issue(connection, pack, recognise)


@lru_cache(PACKS_KEPT)
def _kept(pool: Pool, pack: str) -> _Kept:
    return _Kept()


def _foreseen(pool: Pool, state: PackState) -> View:
    is_settled = not state.files_left
    with (
        pool.connection() as connection,
        connection.transaction(force_rollback=True) if is_settled else snapshot(connection),
    ):
        is_ahead = is_settled and editions.issue(connection, state.pack, recognise)
        stored = read_stored(connection, state.pack)
    return View(state, stored.joined(), is_ahead)
