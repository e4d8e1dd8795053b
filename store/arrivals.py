"""Takes Kafka records into the store: each becomes a revision with its work, a rejection, or nothing new."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import psycopg

from schemas.errors import BadInputError
from schemas.events import Rejection, claimed_id, parse_event
from schemas.kinds import Kind
from schemas.ledger import FILE_SIZE, PREPARE, Arrival, NewWork, Place, Record
from store import ledger
from store.database import Connection, copy_rows, named_sql, storable
from store.deletions import record_additions
from store.listings import note_tenders
from store.ordering import Standing, contest
from store.rejections import keep_rejection
from store.tallies import Tallies

queries = named_sql("arrivals")

Refused = tuple[Record, str]
UNSTORABLE = (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded)
DOCUMENTS = {
    "id": "text",
    "kind": "text",
    "source": "text",
    "revision": "int4",
    "content": "bytea",
    "updated_at": "timestamptz",
    "dated": "bool",
    "record_time": "int8",
    "record_offset": "int8",
}


@dataclass(slots=True)
class Head:
    """A document's newest revision, as the records of one batch move it forward."""

    kind: str
    source: str | None = None
    revision: int = 0
    content: bytes | None = None
    standing: Standing | None = None
    revisions: list[Arrival] = field(default_factory=list)
    waiters: list[Record] = field(default_factory=list)

    @property
    def has_text(self) -> bool:
        """Of a head with a new revision. A deletion has none, and nor has a manifest."""
        return self.content is not None and self.revisions[-1].event.manifest is None

    def meet(self, arrival: Arrival) -> None:
        source = arrival.event.source
        if source and self.source and source != self.source:
            raise BadInputError(f"{arrival.document_id} belongs to the source {self.source}, not {source}")
        self.source = self.source or source
        wins, self.standing = contest(self.standing, arrival.event, arrival.record.place)
        if wins and (arrival.content != self.content or not self.revision):
            self.revision, self.content = self.revision + 1, arrival.content
            self.revisions.append(arrival)
        if arrival.content == self.content or wins:
            self.waiters.append(arrival.record)


def read_records(records: Sequence[Record]) -> tuple[list[Arrival], list[Refused]]:
    arrivals, refused = [], []
    for record in records:
        try:
            event = parse_event(record.value)
        except BadInputError as error:
            refused.append((record, str(error)))
        else:
            arrivals.append(
                Arrival(record, event, event.document_id, None if event.deleted else event.content_digest())
            )
    return arrivals, refused


def accept(connection: Connection, records: Sequence[Record]) -> list[Rejection]:
    """Writes a batch within the caller's transaction, if there is one, and returns what it rejected."""
    try:
        return _write(connection, records, *read_records(records))
    except UNSTORABLE as error:  # a record that parsing let through must not stop its partition
        if len(records) == 1:
            return _write(connection, records, [], [(records[0], f"Postgres cannot store it: {type(error).__name__}")])
    middle = len(records) // 2
    return accept(connection, records[:middle]) + accept(connection, records[middle:])


def _write(
    connection: Connection, records: Sequence[Record], arrivals: list[Arrival], refused: list[Refused]
) -> list[Rejection]:
    tallies = Tallies()
    with connection.transaction():
        hold_intake(connection)
        claimed = [claimed_id(record.value) or storable(record.key or "") for record, _ in refused]
        erased = dict(queries.erased_at(connection, ids=[arrival.document_id for arrival in arrivals] + claimed))
        arrivals = [a for a in arrivals if a.record.place.time > erased.get(a.document_id, -1)]
        refused = [r for r, id in zip(refused, claimed, strict=True) if r[0].place.time > erased.get(id, -1)]
        heads = _lock_heads(connection, arrivals)
        sourceless = [id for id, head in heads.items() if not head.source]
        for arrival in arrivals:
            try:
                heads.setdefault(arrival.document_id, Head(arrival.event.kind)).meet(arrival)
            except BadInputError as error:
                refused.append((arrival.record, str(error)))
        for record in records:
            tallies.add(record.run, accepted=1, done=1)
        _write_heads(connection, heads)
        _write_revisions(connection, heads)
        _hide_deleted(connection, heads)
        if sourced := [id for id in sourceless if heads[id].source]:
            queries.announce_sources(connection, ids=sourced)
        if tenders := {id: h.revisions[-1].event for id, h in heads.items() if h.revisions and h.kind == Kind.TENDER}:
            note_tenders(connection, tenders)
        _replace_work(connection, heads, tallies)
        rejections = [Rejection(record.origin, reason, record.value, record.key) for record, reason in refused]
        for (record, _), rejection in zip(refused, rejections, strict=True):
            tallies.add(record.run, done=-keep_rejection(connection, rejection, record.run, record.place))
        tallies.write(connection)
    return rejections


def hold_intake(connection: Connection) -> None:
    """One transaction at a time decides which documents exist. Locks go in order: this, documents, work, tallies."""
    queries.hold_intake(connection)


def _lock_heads(connection: Connection, arrivals: Sequence[Arrival]) -> dict[str, Head]:
    rows = queries.lock_heads(connection, ids=[arrival.document_id for arrival in arrivals])
    return {
        id: Head(kind, source, revision, content, Standing(updated_at, dated, Place(*place)))
        for id, kind, source, revision, content, updated_at, dated, *place in rows
    }


def _write_heads(connection: Connection, heads: dict[str, Head]) -> None:
    """New documents, which are most of a backfill, take the cheaper way in."""
    known: list[tuple[object, ...]] = []
    new: list[tuple[object, ...]] = []
    for id, h in heads.items():
        if s := h.standing:
            row = id, h.kind, h.source, h.revision, h.content, s.updated_at, s.dated, *s.place
            (new if h.revision == len(h.revisions) else known).append(row)
    if known:
        queries.move_heads(connection, **dict(zip(DOCUMENTS, map(list, zip(*known, strict=True)), strict=True)))
    if new:
        copy_rows(connection, "documents", DOCUMENTS, new)
        record_additions(connection, "documents", len(new))


def _write_revisions(connection: Connection, heads: dict[str, Head]) -> None:
    copy_rows(
        connection,
        "revisions",
        {"document_id": "text", "revision": "int4", "sha256": "bytea", "original": "bytea"},
        (
            (id, revision, hashlib.sha256(arrival.record.value).digest(), arrival.record.value)
            for id, head in heads.items()
            for revision, arrival in enumerate(head.revisions, head.revision - len(head.revisions) + 1)
        ),
    )


def _hide_deleted(connection: Connection, heads: dict[str, Head]) -> None:
    if deleted := [id for id, head in heads.items() if head.revisions and not head.has_text]:
        queries.hide(connection, ids=deleted)


def _replace_work(connection: Connection, heads: dict[str, Head], tallies: Tallies) -> None:
    """A new revision takes over from the work that it supersedes, and from the runs that waited for that."""
    revised = {id: head for id, head in heads.items() if head.revisions}
    edited = [id for id, head in revised.items() if head.revision > len(head.revisions)]
    waiting: dict[str, list[UUID]] = {}
    for id, runs, state in queries.supersede(connection, ids=edited):
        tallies.add(runs[0], done=1)
        waiting[id] = [] if state == "failed" else runs
    rows = []
    for id, head in revised.items():
        if head.has_text:
            newest = head.revisions[-1].record
            tallies.add(newest.run, done=-1)
            runs = list(dict.fromkeys([newest.run, *(record.run for record in head.waiters), *waiting.get(id, ())]))
            priority = min(record.priority for record in head.waiters)
            size = FILE_SIZE if head.revisions[-1].event.file else len(newest.value)
            rows.append(NewWork(id, head.revision, PREPARE, priority, size, runs))
    ledger.add(connection, rows)
    repeats = {(id, r.run, r.priority) for id, head in heads.items() if not head.revisions for r in head.waiters}
    if repeats:
        ids, runs, priorities = map(list, zip(*repeats, strict=True))
        queries.await_existing_work(connection, ids=ids, runs=runs, priorities=priorities)
        ledger.announce(connection, PREPARE)
