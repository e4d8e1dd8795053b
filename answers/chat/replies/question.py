"""A question in a chat gets the built-in answer, and in the detailed mode also what its sources go on to say."""

from answers.builtin import build_answer
from answers.chat.news.following import as_items, read
from answers.chat.news.listing import stories_for
from answers.chat.news.quoting import Said, fresh, sentences_cited
from answers.chat.replies.digest import write_listing
from answers.chat.replies.draft import Draft, voices_of
from answers.guards.register import Register
from schemas.answers import Cited

CONTEXT = (4, 700)  # sentences and bytes


def answer_question(draft: Draft, found: Register) -> None:
    scene, intent = draft.scene, draft.scene.intent
    answer = build_answer(scene.resources, scene.grant, intent.question, found)
    is_about_news = intent.topic and (intent.since or intent.until)
    if not (answer.sources or answer.tables) and is_about_news and (listing := stories_for(scene)).entries:
        draft.add(draft.say("no_answer_but"))
        write_listing(draft, listing)
        return
    draft.take(answer)
    if intent.mode == "detailed" and answer.sources:
        _add_context(draft, answer.sources)


def _add_context(draft: Draft, sources: list[Cited]) -> None:
    said = Said(sentences_cited(sources))
    for thread in read(draft.scene, as_items(sources), sources):
        for report in thread.reports:
            if spans := fresh(report, said, *CONTEXT, thread.start(report)):
                voices, words = voices_of([report]), draft.quote(report, spans)
                draft.add(draft.say("further_from", voice=voices[0], words=words) if voices else words)
