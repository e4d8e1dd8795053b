"""What each clause's words and place say of it: category, strength, phase, amounts and dates."""

from collections.abc import Mapping, Sequence

from jobs import numbers
from jobs.tenders.traits.category import Categories
from jobs.tenders.traits.figures import figures_of
from jobs.tenders.traits.phase import phase_of
from jobs.tenders.traits.strength import strengths_of
from jobs.tenders.traits.vocabulary import WORDS
from schemas.papers import Clause
from schemas.results import fingerprint
from schemas.tenders import FileType, Traits

__all__ = ["RECIPE", "describe"]

RECIPE = fingerprint("traits", 1, WORDS.tables, numbers.RECIPE)


def describe(clauses: Sequence[Clause], language: str, type: FileType, categories: Mapping[str, str]) -> list[Traits]:
    """One for each of a file's clauses. `categories` maps names to descriptions."""
    choices = Categories(categories, type)
    traits = []
    strengths, all_figures = strengths_of(clauses, type), figures_of(clauses, language)
    for clause, strength, figures in zip(clauses, strengths, all_figures, strict=True):
        phase = phase_of(clause, type)
        traits.append(Traits(choices.of(clause, figures, phase), strength, phase, *figures))
    return traits
