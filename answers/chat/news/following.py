"""Finds the stories or sources that a follow-up points at, and reads them again under the caller's grant."""

from typing import NamedTuple

from answers.chat.news.quoting import Said, as_sources, fresh
from answers.chat.scene import Scene, latest_list
from answers.tools.citations import Citation
from schemas.answers import Cited
from schemas.chat import Act, Exchange, Item
from schemas.keywords import READ_CHARACTERS
from schemas.results import Span
from schemas.sources import Source
from store import news as store
from store.news import Report

MOST_ITEMS, MOST_ARTICLES = 5, 5
SHOWN_SENTENCES, SHOWN_BYTES = 20, 2500


class Thread(NamedTuple):
    """An item with those of its documents that are still there, and the words of them that have been cited."""

    item: Item
    reports: list[Report]
    cited: dict[str, list[Span]]

    def start(self, report: Report) -> int:
        """An article is read from its lead, and any other document from where it was quoted."""
        spans = self.cited.get(report.document_id)
        return spans[0].start if spans and not report.dated_at else 0

    def has_cited(self, report: Report, spans: list[Span]) -> bool:
        cited = self.cited.get(report.document_id, [])
        return all(any(old.start <= span.start < old.end for old in cited) for span in spans)


def numbered_items(history: list[Exchange]) -> list[Item]:
    """What a number points into. With no list, that is the sources of the latest answer to a question."""
    answer = _latest(history, Act.ASK) or _latest(history, Act.TALK)
    return latest_list(history) or (as_items(answer.turn.sources) if answer else [])


def last_answer(scene: Scene) -> Exchange | None:
    """What "that" is. An aside in small talk can be asked about, but is reworked only for want of anything else."""
    acts = (Act.NEWS, Act.MORE, Act.ASK)
    answer = _latest(scene.history, *acts) if scene.intent.act is Act.REWORK else None
    return answer or _latest(scene.history, *acts, Act.TALK)


def threads_of(scene: Scene) -> list[Thread]:
    """The items that the message has numbers for, or else all of the last answer."""
    if numbers := scene.intent.items:
        known = {item.number: item for item in numbered_items(scene.history)}
        items = [known[number] for number in dict.fromkeys(numbers) if number in known]
        return read(scene, items, [source for exchange in scene.history for source in exchange.turn.sources])
    if not (answer := last_answer(scene)):
        return []
    return read(scene, _items_of(answer, scene), answer.turn.sources)


def read(scene: Scene, items: list[Item], sources: list[Cited]) -> list[Thread]:
    """Words that an edit has changed no longer count as cited."""
    ids = [id for item in items for id in item.document_ids]
    with scene.resources.pool.connection() as connection:
        found = store.reports(connection, ids, list(filter(scene.grant.sees, scene.grant.kinds)), READ_CHARACTERS)
    cited = {one.document_id: _spans(one, found[one.document_id]) for one in sources if one.document_id in found}
    return [Thread(item, [found[id] for id in item.document_ids if id in found], cited) for item in items]


def sources_on(scene: Scene) -> list[Source]:
    """The more items there are, the less is shown of each."""
    threads = threads_of(scene)
    threads = threads[:MOST_ITEMS] if scene.intent.act is Act.MORE else threads
    shown = [(one, report) for one in threads for report in one.reports[: max(1, MOST_ARTICLES // len(threads))]]
    room = SHOWN_BYTES * 2 // max(2, len(shown))
    spans = (fresh(report, Said(), SHOWN_SENTENCES, room, thread.start(report)) for thread, report in shown)
    return [s for (_, report), own in zip(shown, spans, strict=True) for s in as_sources(report, own, scene.zone)]


def _items_of(answer: Exchange, scene: Scene) -> list[Item]:
    """More on a story goes on from all its articles, also those that were not quoted."""
    sources = answer.turn.sources
    if answer.intent.act is Act.MORE and scene.intent.act is Act.MORE:
        ids = {source.document_id for source in sources}
        return [item for item in latest_list(scene.history) if ids & set(item.document_ids)] or as_items(sources)
    return answer.turn.items if answer.turn.items and answer.intent.act is not Act.TALK else as_items(sources)


def _latest(history: list[Exchange], *acts: Act) -> Exchange | None:
    answers = (one for one in reversed(history) if one.intent.act in acts and (one.turn.sources or one.turn.tables))
    return next(answers, None)


def as_items(sources: list[Cited]) -> list[Item]:
    return [Item(number=one.number, title=one.title or "", document_ids=[one.document_id]) for one in sources]


def _spans(source: Cited, report: Report) -> list[Span]:
    citations = (Citation.read(passage.id) for passage in source.passages)
    return sorted(Span(one.start, one.end) for one in citations if one and one.holds_in(report.text))
