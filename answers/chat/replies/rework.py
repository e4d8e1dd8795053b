"""The last answer in another form. Its sources are read again, so nothing that has been deleted is said again."""

from answers.chat.news.following import Thread
from answers.chat.news.quoting import Said, fresh, lead
from answers.chat.replies.digest import USUAL_LENGTH
from answers.chat.replies.draft import Draft
from answers.chat.replies.forms import FORMS, Piece, write
from answers.chat.replies.more import found_threads
from answers.chat.scene import latest_list
from jobs.sentences import find_sentences
from schemas.results import Span

KEPT_WHEN_SHORTER = 2
MOST_POINTS = 12


def rework(draft: Draft) -> None:
    scene, form = draft.scene, draft.scene.intent.form
    if not (threads := found_threads(draft, "nothing_to_rework")):
        return
    items = [thread.item for thread in threads]
    if is_list := all(item in latest_list(scene.history) for item in items):
        pieces = [Piece(one.item.number, one.reports, lead(one.reports[0], *USUAL_LENGTH)) for one in threads]
    else:
        pieces = [Piece(None, thread.reports, _quoted(thread)) for thread in threads]
    if form not in FORMS:
        draft.add(draft.say("needs_model"))
    elif form != "script":
        draft.add(draft.say(f"as_{form}"))
    write(draft, pieces if is_list else _points(pieces, form), form)
    draft.items = items if is_list and not scene.intent.items else []


def _quoted(thread: Thread) -> list[Span]:
    """The sentences that were cited, or the opening if an edit has changed them."""
    report = thread.reports[0]
    spans = thread.cited.get(report.document_id, [])
    sentences = [Span(s.start + a, s.start + b) for s in spans for a, b in find_sentences(s.of(report.text))]
    return sentences[:MOST_POINTS] or fresh(report, Said(), *USUAL_LENGTH)


def _points(pieces: list[Piece], form: str) -> list[Piece]:
    """A list has a point for each sentence, after the headline of an article."""
    if form == "script":
        return pieces
    points = [piece._replace(spans=[span]) for piece in pieces for span in piece.spans]
    if not points or (pieces[0].reports[0].dated_at and pieces[0].reports[0].title):
        points.insert(0, pieces[0]._replace(spans=[]))
    return points[: min(KEPT_WHEN_SHORTER, max(1, len(points) - 1))] if form == "shorter" else points[:MOST_POINTS]
