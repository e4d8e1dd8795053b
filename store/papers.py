"""A tender file's clauses: as the built-in readers leave them, and with what a model's replicas add."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from psycopg.types.json import Jsonb

from schemas.ledger import Work
from schemas.papers import Cell, Clause, Form
from schemas.results import Span
from schemas.tenders import FileType, Findings, Survey, Verdict, Wording
from store import ledger
from store.database import Connection, copy_rows, named_sql, snapshot
from store.tallies import Tallies

queries = named_sql("papers")

CLAUSES = {
    "document_id": "text",
    "position": "int4",
    "id": "text",
    "page": "int4",
    "section": "text[]",
    "number": "text",
    "lead_in": "text",
    "start_offset": "int4",
    "end_offset": "int4",
    "text": "text",
    "form": "text",
    "paragraph": "int4",
    "cell": "jsonb",
    "boxes": "float4[]",
    "category": "text",
    "strength": "text",
    "phase": "text",
    "amounts": "jsonb",
    "dates": "jsonb",
    "readers": "text[]",
}


@dataclass(frozen=True)
class StoredPaper:
    file: str
    type: FileType
    clauses: list[Clause]


def earlier_wordings(connection: Connection, document_id: str) -> dict[str, Wording]:
    return {id: Wording(*wording) for id, *wording in queries.wordings(connection, id=document_id)}


def adopted_among(connection: Connection, pack: str, ids: Collection[str]) -> set[str]:
    return {id for (id,) in queries.adopted_among(connection, pack=pack, ids=list(ids))}


def write_survey(connection: Connection, document_id: str, survey: Survey, ids: Sequence[str]) -> None:
    paper, findings = survey.paper, survey.findings
    about = {"pack": survey.pack, "file": survey.file, "sha256": survey.sha256, "recipe": survey.recipe}
    extent = {"pages": paper.pages, "scanned": list(paper.scanned), "gaps": Jsonb(paper.gaps), "clauses": len(ids)}
    queries.add_paper(connection, id=document_id, type=findings.type, readers=findings.readers, **about, **extent)
    rows = (
        (
            *(document_id, position, id, c.page, list(c.section), c.number, c.lead_in, *c.span, c.text, c.form),
            *(c.paragraph, c.cell, [float(edge) for box in c.boxes for edge in box], t.category, t.strength, t.phase),
            *(list(map(asdict, t.amounts)), list(map(asdict, t.dates))),
            list(findings.verdicts.get(position, Verdict()).found_by),
        )
        for position, (id, c, t) in enumerate(zip(ids, paper.clauses, survey.traits, strict=True))
    )
    copy_rows(connection, "clauses", CLAUSES, rows)


def paper_to_read(connection: Connection, work: Work) -> StoredPaper | None:
    """None for work that has been superseded meanwhile."""
    with snapshot(connection):
        row = queries.to_read(connection, id=work.id)
        return row and StoredPaper(row[0], FileType(row[1]), _clauses(connection, work.document_id))


def stored_paper(connection: Connection, document_id: str) -> StoredPaper | None:
    with snapshot(connection):
        row = queries.paper(connection, id=document_id)
        return row and StoredPaper(row[0], FileType(row[1]), _clauses(connection, document_id))


def stored_requirements(connection: Connection, id: str, by_model: bool) -> tuple[str, list[str]] | None:
    """A method and what it found. Where no model has read the file, the built-in readers."""
    return queries.requirements(connection, id=id, by_model=by_model)  # type: ignore[no-any-return]


def _clauses(connection: Connection, document_id: str) -> list[Clause]:
    return [
        Clause(
            Span(start, end), text, Form(form), paragraph, page, tuple(section), number, lead_in, cell and Cell(*cell)
        )
        for start, end, text, form, paragraph, page, section, number, lead_in, cell in queries.clauses(
            connection, id=document_id
        )
    ]


def publish_findings(connection: Connection, work: Work, findings: Findings, model: str, recipe: str) -> None:
    """What was found is published also where something was missed. The work then fails, so that it can be retried."""
    missed = sum(bool(verdict.missed_by) for verdict in findings.verdicts.values())
    tallies = Tallies()
    with connection.transaction():
        if not ledger.holds(connection, work):
            return
        verdicts = {position: asdict(v) for position, v in findings.verdicts.items()}
        queries.add_findings(connection, id=work.document_id, verdicts=Jsonb(verdicts), replicas=findings.readers)
        queries.note_model(connection, id=work.document_id, type=findings.type, model=model, recipe=recipe)
        if missed:
            ledger.fail(connection, work, f"{model} gave no usable reply on {missed:,} clauses: see api.missteps")
        else:
            ledger.finish(connection, [work])
            tallies.add(work.run, done=1)
            tallies.write(connection)
