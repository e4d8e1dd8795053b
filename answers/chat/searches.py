"""What the server looks up for the writer: articles, other documents, and keywords with their explanations."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated

from more_itertools import unique_everseen
from pydantic import BaseModel, BeforeValidator, Field

from answers.agent.cast import Cast
from answers.agent.toolbox import Step
from answers.builtin.wording import WORD, wording_for
from answers.chat.scene import Scene
from answers.news.explain import explain_in_passing
from answers.news.keywords import LATEST_ARTICLES
from answers.tools.citations import credit, stretch
from answers.tools.results import Result, blurb
from answers.tools.searching import LONGEST_PASSAGE, LONGEST_PUBLIC_QUERY
from jobs.keywords.keys import key_of
from jobs.llm.shapes import array_of, as_list
from schemas.calls import ToolCall
from schemas.chat import Act
from schemas.errors import BadInputError
from schemas.keywords import Citation, Explanation
from schemas.kinds import Kind
from schemas.sources import Source
from store import keywords
from store.keywords import Subject

MOST_QUERIES, FEW_HITS = 2, 3
MOST_KEYWORDS, MOST_PHRASES, LONGEST_PHRASE = 2, 40, 3
SENTENCES_OF_EACH = 3
QUERIES = array_of({"type": "string"}, 0, MOST_QUERIES)

Texts = Annotated[list[str], BeforeValidator(as_list)]


class Explained(BaseModel):
    keyword: str
    explanation_not_citable: str | None = Field(None, description="A model's words, so only the sentences count.")
    sentences: list[Source]


class Keywords(Result):
    keywords: list[Explained]


def documents_on(scene: Scene, cast: Cast, subject: str, queries: Sequence[str]) -> list[Step]:
    """Articles always, of the days that are meant. A question may be about any other kind of document too."""
    intent = scene.intent
    days = {end: day.isoformat() for end, day in (("since", intent.since), ("until", intent.until)) if day}
    limit = scene.mode.items if intent.act is Act.ASK else FEW_HITS
    calls = [_search("semantic_search", subject, limit, kind=[Kind.ARTICLE], **days)]
    if intent.act is Act.ASK:
        others = sorted(scene.grant.kinds - {Kind.ARTICLE})
        calls += [_search("semantic_search", subject, limit, kind=others)] if others else []
        words = " ".join(wording_for(intent.language).telling(subject))
        calls += [_search("text_search", query, FEW_HITS) for query in queries or [words]]
    return _run(cast, calls)


def further_reading(cast: Cast, queries: Sequence[str]) -> list[Step]:
    tools = ("text_search", "semantic_search")
    return _run(cast, [_search(tool, query, FEW_HITS) for query in queries[:MOST_QUERIES] for tool in tools])


async def keywords_in(scene: Scene, cast: Cast, texts: Sequence[str], may_write: bool) -> list[Step]:
    """Each is explained only now. Without `may_write`, that is in the articles' own words."""
    if not scene.grant.sees(Kind.ARTICLE):
        return []
    writer, explained = cast.players["writer"] if may_write else None, []
    for subject in await asyncio.to_thread(_subjects, scene, texts):
        with suppress(BadInputError):  # its articles have just been removed
            explanation = await explain_in_passing(scene.resources.pool, subject, writer, cast.veil)
            writer = None if explanation.notice else writer
            explained.append(_explained(explanation))
    return [await asyncio.to_thread(cast.toolbox.hand_over, "keyword_search", Keywords(keywords=explained))]


def _search(tool: str, query: str, limit: int, **filters: object) -> ToolCall:
    return ToolCall(tool, {"query": query[:LONGEST_PUBLIC_QUERY], "limit": limit, **filters})


def _run(cast: Cast, calls: list[ToolCall]) -> list[Step]:
    """One that fails or repeats another is left out."""
    return [step for step in map(cast.toolbox.use, calls) if step.finding]


def _subjects(scene: Scene, texts: Sequence[str]) -> list[Subject]:
    """Keywords that stand in the texts. The words of one that has been taken make no other."""
    keys = list(unique_everseen(key_of(phrase) for text in texts for phrase in _phrases(text, scene.intent.language)))
    found: list[Subject] = []
    with scene.resources.pool.connection() as connection:
        for key in keys[:MOST_PHRASES]:
            is_wanted = len(found) < MOST_KEYWORDS and not any(key in one.key for one in found)
            if is_wanted and (subject := keywords.linked(connection, key, LATEST_ARTICLES)):
                found.append(subject)
    return found


def _phrases(text: str, language: str) -> Iterator[str]:
    """The longest first, each also without the s of a genitive or a plural."""
    text = text[:LONGEST_PUBLIC_QUERY]
    telling, words = set(wording_for(language).telling(text)), list(WORD.finditer(text))
    for length in range(LONGEST_PHRASE, 0, -1):
        for first, last in zip(words, words[length - 1 :], strict=False):
            if first[0] in telling and last[0] in telling:
                yield (phrase := text[first.start() : last.end()])
                yield phrase.removesuffix("s")


def _explained(explanation: Explanation) -> Explained:
    written = None if explanation.method == "builtin" else blurb(explanation.explanation)
    sentences = list(map(_source, explanation.citations[:SENTENCES_OF_EACH]))
    return Explained(keyword=explanation.keyword, explanation_not_citable=written, sentences=sentences)


def _source(cited: Citation) -> Source:
    about = credit(cited.title, None, None, cited.published_on, cited.url)
    return Source(**stretch(cited.document_id, cited.start_offset, cited.text, LONGEST_PASSAGE), **about)
