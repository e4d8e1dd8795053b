"""More on a story: the fuller account of one article, what other outlets add, and who or what is meant."""

from collections.abc import Iterator
from itertools import takewhile

from answers.chat.news.following import MOST_ARTICLES, MOST_ITEMS, Thread, last_answer, numbered_items, threads_of
from answers.chat.news.quoting import Said, fresh, sentences_cited
from answers.chat.replies.draft import Draft, title_of, voices_of
from answers.chat.replies.phrases import echo
from jobs.keywords.evidence import gather
from schemas.chat import Act
from schemas.results import Span
from store.keywords import keywords_of
from store.news import Report

ACCOUNT, ONE_OF_SEVERAL, ADDITION = (8, 1300), (4, 700), (2, 450)  # sentences and bytes
KEYWORDS_TRIED = 3
EXPLAINS = 3.0  # only a sentence that defines its keyword scores as much


def more(draft: Draft) -> None:
    threads = found_threads(draft, "nothing_to_follow")[:MOST_ITEMS]
    for thread in threads:
        length = ONE_OF_SEVERAL if threads[1:] else ACCOUNT
        said, parts = _parts(thread, _just_told(draft, thread), length)
        if not any(parts):
            said, parts = _parts(thread, [], length)
        _write_account(draft, thread.reports[0], parts[0])
        for report, spans in zip(thread.reports[1:], parts[1:], strict=False):
            draft.add(_addition(draft, report, thread.reports[0], spans) if spans else "")
        draft.add(*(() if threads[1:] else _background(draft, thread, said)))
        if all(thread.has_cited(report, spans) for report, spans in zip(thread.reports, parts, strict=False)):
            draft.add(draft.say("all_there_is_linked" if thread.reports[0].url else "all_there_is"))


def found_threads(draft: Draft, when_none: str) -> list[Thread]:
    """Those that can still be read. The reader is told about the others."""
    scene, say = draft.scene, draft.say
    known, threads = numbered_items(scene.history), threads_of(scene)
    if not (known if scene.intent.items else threads):
        draft.add(say("only_figures" if last_answer(scene) else when_none))
    elif missing := sorted(set(scene.intent.items) - {item.number for item in known}):
        draft.add(say("past_the_end" if known[1:] else "past_the_only", number=missing[0], last=known[-1].number))
    draft.add(*(say("gone", number=thread.item.number) for thread in threads if not thread.reports))
    return [thread for thread in threads if thread.reports]


def _just_told(draft: Draft, thread: Thread) -> list[str]:
    """A wish for still more goes on where the account ended. A digest's sentences are said again, to make it whole."""
    accounts = takewhile(lambda exchange: exchange.intent.act is Act.MORE, reversed(draft.scene.history))
    sources = (one for exchange in accounts for one in exchange.turn.sources)
    return sentences_cited(one for one in sources if one.document_id in thread.item.document_ids)


def _parts(thread: Thread, told: list[str], length: tuple[int, int]) -> tuple[Said, list[list[Span]]]:
    """What to quote of each document: much of the first, and of the others what is new."""
    first, *others = thread.reports[:MOST_ARTICLES]
    said = Said([first.title, *told])
    return said, [fresh(first, said, *length, thread.start(first)), *(fresh(one, said, *ADDITION) for one in others)]


def _write_account(draft: Draft, report: Report, spans: list[Span]) -> None:
    day = report.day_in(draft.scene.zone)
    credit = draft.say("comma").join([*voices_of([report]), *([draft.say.day(day)] if day else [])])
    aside = draft.say("aside", words=credit) if credit else ""
    if spans and report.title:
        draft.add(title_of(report) + aside)
        draft.add(draft.quote(report, spans))
    else:
        draft.add(draft.quote(report, spans, titled=True) + aside)


def _addition(draft: Draft, report: Report, first: Report, spans: list[Span]) -> str:
    voices, words = voices_of([report]), draft.quote(report, spans)
    if not voices or voices == voices_of([first]):
        return draft.say("another_adds", words=words)
    return draft.say("adds", voice=voices[0], words=words)


def _background(draft: Draft, thread: Thread, said: Said) -> Iterator[str]:
    """From the story's own articles, so that the answer cites no others."""
    reports = {report.document_id: report for report in thread.reports[:MOST_ARTICLES] if report.dated_at}
    with draft.scene.resources.pool.connection() as connection:
        keywords = keywords_of(connection, thread.reports[0].document_id, KEYWORDS_TRIED)
    for keyword in keywords:
        for best in gather(keyword, list(reports.values()), 1):
            if best.score >= EXPLAINS and said.add(best.text):
                words = draft.quote(reports[best.article.document_id], [best.span])
                yield draft.say("background", keyword=echo(keyword), words=words)
