"""An article's summary. News puts the main thing first, so it is the lead and what best follows it."""

from collections.abc import Sequence
from dataclasses import replace

from jobs.summary import builtin
from jobs.summary.arguments import find_arguments
from jobs.summary.language import language_of
from jobs.summary.ranking import rank
from jobs.summary.report import CUT_SHORT, LISTS
from jobs.summary.selection import bounded
from jobs.summary.sentences import EMPTY, Sentence, read_sentences
from jobs.summary.tags import MOST as MOST_TAGS
from jobs.summary.topics import weigh_topics
from schemas.results import Document, Span, Summary, fingerprint

VERSION = 1
RECIPE = fingerprint("news", VERSION, builtin.RECIPE, LISTS)

OPENING, MOST_SENTENCES = 8, 3
SHORTEST, ROOM = 24, 480  # in bytes, which gives Japanese about as much to say
QUOTATION_MARKS = '"“”»–-'
ECHO_MARGIN = 2


def summarise_article(document: Document, report: list[Span], keywords: Sequence[str]) -> Summary:
    """An article with no sentence of its own, such as a line under a picture, is summarised by its title."""
    text, language = document.text, language_of(document.language)
    read = list(read_sentences(document, report, language))
    topics = weigh_topics(document, read, language)
    headline = {word.lemma.lower() for word in topics.title if word.role not in EMPTY}
    chosen = [bounded(sentence.span, text) for sentence in _choose(_opening(read, document.title or ""), headline)]
    return Summary(
        summary=" ".join(span.of(text) for span in chosen) or document.title or "",
        sentences=chosen,
        arguments=find_arguments(rank(read, replace(topics, people=set()))),
        tags=list(keywords[:MOST_TAGS]),
        method="builtin",
        recipe=RECIPE,
    )


def _opening(read: list[Sentence], title: str) -> list[Sentence]:
    """Whole sentences but the title, or for want of them the longest line, if it says as much as the title does."""
    whole = [one for one in read if "fragment" not in one.cues and not CUT_SHORT.search(one.text[-3:])]
    if telling := [one for one in whole if one.text != title and len(one.text.encode()) >= SHORTEST]:
        return telling[:OPENING]
    longest = max(read[:OPENING], key=lambda one: len(one.text), default=None)
    return [longest] if longest and len(longest.text) >= len(title) else whole[:1]


def _choose(opening: list[Sentence], headline: set[str]) -> list[Sentence]:
    """Where the article begins with a scene, the sentence that says what the headline does comes in too."""
    if not opening:
        return []
    echoes = [len(headline & {lemma.lower() for lemma in sentence.content}) for sentence in opening]
    point = echoes.index(max(echoes))
    chosen = {0, point} if echoes[point] >= echoes[0] + ECHO_MARGIN else {0}
    for n, sentence in enumerate(opening):
        fits = sum(len(opening[m].text.encode()) for m in chosen | {n}) <= ROOM
        if n - 1 in chosen and fits and len(chosen) < MOST_SENTENCES and sentence.text[0] not in QUOTATION_MARKS:
            chosen.add(n)
    return [opening[n] for n in sorted(chosen)]
