"""What a bid team has decided. Each workbook that comes back is merged in, cell by cell, and none is merged twice."""

from dataclasses import asdict
from typing import NamedTuple

from psycopg.types.json import Jsonb

from schemas.edits import EditReport, Edits
from schemas.tenders import Decision
from store.changes import announce_decisions
from store.database import Connection, named_sql
from store.merging import Merge

queries = named_sql("decisions")


class Issued(NamedTuple):
    document_id: str | None
    wordings: list[str]


OWN = Issued(None, [])


def decisions(connection: Connection, pack: str) -> dict[str, Decision]:
    return {row[0]: Decision(*row) for row in queries.decisions(connection, pack=pack)}


def apply_edits(connection: Connection, edits: Edits) -> EditReport:
    with connection.transaction():
        queries.hold_pack(connection, pack=edits.pack)
        rows = queries.wordings(connection, pack=edits.pack, ids=[row.id for row in edits.rows])
        issued = {id: Issued(document_id, wordings) for id, document_id, wordings in rows}
        stored = {row[0]: (Decision(*row), seen) for seen, *row in queries.histories(connection, pack=edits.pack)}
        spellings = {heading.casefold(): heading for decision, _ in stored.values() for heading in decision.columns}
        merges: dict[str, Merge] = {}
        for row in edits.rows:
            if row.id not in merges:
                before, seen = stored.get(row.id, (Decision(row.id), []))
                merges[row.id] = Merge(edits, before, seen, issued.get(row.id, OWN).wordings)
            merges[row.id].take(row, spellings)
        news = [merge for merge in merges.values() if merge.has_news]
        changed = [merge.before.id for merge in news if merge.after() != merge.before]
        announce_decisions(connection, edits.pack, [issued.get(id, OWN).document_id for id in changed])
        queries.write(connection, [_record(merge, issued.get(merge.before.id, OWN)) for merge in news])
    return _report(news)


def _record(merge: Merge, issued: Issued) -> dict[str, object]:
    after = merge.after()
    return asdict(after) | {
        "pack": merge.edits.pack,
        "document_id": issued.document_id,
        "columns": Jsonb(after.columns),
        "seen": sorted(merge.seen),
        "changed": after != merge.before,
    }


def _report(merges: list[Merge]) -> EditReport:
    report = EditReport(clashes=[clash for merge in merges for clash in merge.clashes])
    for merge in merges:
        before, after = merge.before, merge.after()
        if after != before:
            report.changed.append(after.id)
        if after.own_text is not None and before.own_text is None:
            report.added.append(after.id)
        if after.answered_text != before.answered_text and merge.wordings and after.is_outdated(merge.wordings[0]):
            report.outdated.append(after.id)
    return report
