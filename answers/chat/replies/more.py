"""More on a story: the fuller account of one article, what other outlets add, and who or what is meant."""

from collections.abc import Iterator

from answers.chat.news.following import MOST_ARTICLES, MOST_ITEMS, Thread, last_answer, numbered, threads_of
from answers.chat.news.quoting import Said, fresh
from answers.chat.replies.draft import Draft, title_of, voices_of
from answers.chat.replies.phrases import echo
from jobs.keywords.evidence import gather
from jobs.sentences import find_sentences
from schemas.chat import Act
from store.news import Report, keywords_of

ACCOUNT, ONE_OF_SEVERAL, ADDITION = (8, 1300), (4, 700), (2, 450)  # sentences and bytes
KEYWORDS_TRIED = 3
EXPLAINS = 3.0  # only a sentence that defines its keyword scores as much


def more(draft: Draft) -> None:
    threads = found_threads(draft, "nothing_to_follow")[:MOST_ITEMS]
    for thread in threads:
        said = Said(_told_in_full(draft, thread))
        is_alone = len(threads) == 1
        has_news = _account(draft, thread, said, ACCOUNT if is_alone else ONE_OF_SEVERAL)
        additions = [*_additions(draft, thread, said), *(_background(draft, thread, said) if is_alone else ())]
        for addition in additions:
            draft.add(addition)
        if not has_news and not additions:
            draft.add(draft.say("all_there_is_linked" if thread.reports[0].url else "all_there_is"))


def found_threads(draft: Draft, when_none: str) -> list[Thread]:
    """Those that can still be read. The reader is told about the others."""
    scene, say = draft.scene, draft.say
    known, threads = numbered(scene.history), threads_of(scene)
    if not (known if scene.intent.items else threads):
        draft.add(say("only_figures" if last_answer(scene) else when_none))
    elif missing := sorted(set(scene.intent.items) - {item.number for item in known}):
        draft.add(say("past_the_end" if known[1:] else "past_the_only", number=missing[0], last=known[-1].number))
    draft.add(*(say("gone", number=thread.item.number) for thread in threads if not thread.reports))
    return [thread for thread in threads if thread.reports]


def _told_in_full(draft: Draft, thread: Thread) -> Iterator[str | None]:
    """A digest's sentences are said again, for the account to be whole. Those of an earlier account are not."""
    yield thread.reports[0].title
    for exchange in draft.scene.history:
        for source in exchange.turn.sources if exchange.intent.act is Act.MORE else ():
            if source.document_id in thread.item.document_ids:
                yield from (span.of(one.text) for one in source.passages for span in find_sentences(one.text))


def _account(draft: Draft, thread: Thread, said: Said, length: tuple[int, int]) -> bool:
    """Whether it has anything that has not been cited before."""
    report = thread.reports[0]
    spans = fresh(report, said, *length, thread.start(report))
    day = report.day_in(draft.scene.now.tzinfo)
    credit = draft.say("comma").join([*voices_of([report]), *([draft.say.day(day)] if day else [])])
    aside = draft.say("aside", words=credit) if credit else ""
    if spans and report.title:
        draft.add(title_of(report) + aside)
        draft.add(draft.quote(report, spans))
    else:
        draft.add(draft.quote(report, spans, titled=True) + aside)
    known = thread.cited.get(report.document_id, [])
    return any(all(not old.start <= span.start < old.end for old in known) for span in spans)


def _additions(draft: Draft, thread: Thread, said: Said) -> Iterator[str]:
    for report in thread.reports[1:MOST_ARTICLES]:
        if spans := fresh(report, said, *ADDITION):
            yield _added(draft, report, thread.reports[0], draft.quote(report, spans))


def _added(draft: Draft, report: Report, first: Report, words: str) -> str:
    voices = voices_of([report])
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
