"""The answer that the server builds with no model: a calculation's figures, or the sources' own words."""

import unicodedata
from datetime import date

from answers.builtin.quoting import from_passages
from answers.builtin.wording import language_of, wording_for
from answers.guards.register import Register
from answers.resources import Resources
from schemas.access import Grant
from schemas.answers import Answer, Outcome
from store.database import storable

__all__ = ["build_answer", "cannot_answer", "language_of"]


def build_answer(resources: Resources, grant: Grant, question: str, found: Register) -> Answer:
    """`found` is what a model had been shown before it failed, if one was asked."""
    grant.require_reading()
    question = " ".join(unicodedata.normalize("NFKC", storable(question)).split())
    wording, today = wording_for(language_of(question)), date.today()
    return from_passages(resources, grant, question, wording, today) or Answer(
        answer=cannot_answer(wording.language), outcome=Outcome.SERVER_BUILT
    )


def cannot_answer(language: str) -> str:
    return wording_for(language).say("cannot_answer")
