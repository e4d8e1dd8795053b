"""Sums up a pack: deadlines, attachments, penalties, insurance, conflicts, the buyer's answers and repeats."""

from collections.abc import Mapping, Sequence

from jobs.tenders.synthesis.alike import find_repeats
from jobs.tenders.synthesis.attachments import list_attachments
from jobs.tenders.synthesis.conflicts import find_conflicts
from jobs.tenders.synthesis.exchanges import find_exchanges
from jobs.tenders.synthesis.links import link_answers
from jobs.tenders.synthesis.notes import list_deadlines, list_sums
from jobs.tenders.synthesis.statements import find_statements
from schemas.tenders import FileType, PackClause, Synthesis


def synthesise(clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> Synthesis:
    """`clauses` are all of a pack's, in file and reading order, and `types` is by file name."""
    exchanges = find_exchanges(clauses, types)
    asked = {clause.id for exchange in exchanges for clause in (*exchange.question.clauses, *exchange.stamps)}
    buyers_own = [clause for clause in clauses if clause.id not in asked]
    statements = find_statements(buyers_own, exchanges)
    return Synthesis(
        deadlines=list_deadlines(statements),
        attachments=list_attachments(buyers_own, types),
        penalties=list_sums(statements, "penalty"),
        insurance=list_sums(statements, "insurance"),
        conflicts=find_conflicts(statements, types),
        answers=link_answers(exchanges, clauses, types),
        repeats=find_repeats(clauses),
    )
