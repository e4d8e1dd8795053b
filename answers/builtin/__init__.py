"""The answer that the server builds with no model: a calculation's figures, or the sources' own words."""

import unicodedata
from datetime import datetime

from answers.builtin.calculated import asks_for_figures, from_calculation, from_table
from answers.builtin.quoting import from_passages
from answers.builtin.wording import language_of, wording_for
from answers.guards.register import Register
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import Answer, Outcome
from store.database import storable


def build_answer(resources: Resources, grant: Grant, question: str, found: Register) -> Answer:
    """`found` is what a model had been shown before it failed. A table from its own SQL is no evidence."""
    grant.require_reading()
    asked = " ".join(unicodedata.normalize("NFKC", storable(question)).split())
    wording, today = wording_for(language_of(asked)), datetime.now().astimezone().date()
    calculated = from_calculation(resources, grant, asked, wording, today)
    if calculated and calculated.margin > 0 and calculated.answer.tables:
        return calculated.answer
    tables = [from_table(table, asked, wording) for table in found.tables if table.query is None]
    if tables and (calculated or asks_for_figures(asked, wording)):
        return tables[-1]
    if calculated and calculated.margin > 0:
        return calculated.answer
    quoted = from_passages(resources, grant, asked, wording, today, list(found.documents))
    refusal = Answer(answer=cannot_answer(wording.language), outcome=Outcome.SERVER_BUILT)
    return quoted or (calculated and calculated.answer) or (tables[-1] if tables else refusal)


def cannot_answer(language: str) -> str:
    return wording_for(language).say("cannot_answer")
