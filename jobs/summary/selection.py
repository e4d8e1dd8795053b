"""Which sentences make the summary."""

import heapq
from collections.abc import Iterator, Set
from itertools import pairwise
from typing import NamedTuple

from jobs.summary.ranking import Ranked
from jobs.summary.sentences import NO_STATEMENT
from schemas.results import Span

LEAST_ROOM, MOST_ROOM = 320, 650
TEXT_FOR_EACH_CHARACTER = 14
LONGEST_PAIR = 380
MOST_SENTENCES = 4
SHORTLIST = 30
WORTH_ADDING = 0.55
LAST_RESORT = 0.25


class Run(NamedTuple):
    """One sentence, or two where the second leans on the first."""

    parts: tuple[Ranked, ...]

    @property
    def length(self) -> int:
        return sum(len(part.sentence.text) + 1 for part in self.parts)

    @property
    def stands_alone(self) -> bool:
        leans = "dangling" in self.parts[0].sentence.cues
        return not leans and all(NO_STATEMENT.isdisjoint(part.sentence.cues) for part in self.parts)

    def score(self, covered: Set[str] = frozenset()) -> float:
        """The harmonic mean: a good sentence does not carry a poor one."""
        return len(self.parts) / sum(1 / part.score(covered) for part in self.parts)


def select(ranked: list[Ranked], text: str) -> list[Span]:
    """Takes the best run again and again, counting the topics that are already covered for less."""
    if not ranked:
        return []
    runs = heapq.nlargest(SHORTLIST, (run for run in _runs(ranked) if run.stands_alone), key=Run.score)
    lead = _demand(ranked, runs) or _best(ranked, runs)
    chosen, room = list(lead.parts), min(MOST_ROOM, LEAST_ROOM + len(text) // TEXT_FOR_EACH_CHARACTER) - lead.length
    bar = WORTH_ADDING * max(run.score() for run in (lead, *runs))
    while runs := [run for run in runs if run.length <= room and _adds_to(chosen, run)]:
        covered = {topic for part in chosen for topic in part.topics}
        best = max(runs, key=lambda run: run.score(covered))
        if best.score(covered) < bar:
            break
        chosen += best.parts
        room -= best.length
    return sorted(bounded(part.sentence.span, text) for part in chosen)


def _runs(ranked: list[Ranked]) -> Iterator[Run]:
    yield from (Run((one,)) for one in ranked)
    for first, second in pairwise(ranked):
        if "dangling" in second.sentence.cues and (pair := Run((first, second))).length <= LONGEST_PAIR:
            yield pair


def _demand(ranked: list[Ranked], runs: list[Run]) -> Run | None:
    """A motion's main demand: in plain words where its text repeats a formal proposal, or else the proposal itself."""
    formal = heapq.nlargest(SHORTLIST, (one for one in ranked if "formal" in one.sentence.cues), key=Ranked.score)
    for run in runs:
        first = run.parts[0]
        plain = "proposal" in first.sentence.cues and first.manner >= 1
        if plain and any(first.sentence.repeats(proposal.sentence) for proposal in formal):
            return Run((first,))
    return Run((formal[0],)) if formal else None


def _best(ranked: list[Ranked], runs: list[Run]) -> Run:
    """A question or a dangling sentence leads only where all that stands alone says far less."""
    top = max(ranked, key=Ranked.score)
    return runs[0] if runs and runs[0].score() >= LAST_RESORT * top.score() else Run((top,))


def _adds_to(chosen: list[Ranked], run: Run) -> bool:
    return len(chosen) + len(run.parts) <= MOST_SENTENCES and not any(
        part.sentence.repeats(other.sentence) for part in run.parts for other in chosen
    )


def bounded(span: Span, text: str) -> Span:
    """Text with no full stops is one endless sentence, of which the opening words must do."""
    if span.end - span.start <= MOST_ROOM:
        return span
    space = text.rfind(" ", span.start + LEAST_ROOM, span.start + MOST_ROOM)
    return Span(span.start, space if space > 0 else span.start + MOST_ROOM)
