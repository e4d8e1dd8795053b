"""Every reply that the server makes with no model, in the sources' own words and a few fixed phrases."""

from answers.chat.replies.digest import digest
from answers.chat.replies.draft import Draft
from answers.chat.replies.more import more
from answers.chat.replies.question import answer_question
from answers.chat.replies.rework import rework
from answers.chat.replies.talk import acknowledge, forget, recall, talk
from answers.chat.scene import Scene
from answers.guards.register import Register
from schemas.answers import Answer
from schemas.chat import Act, Item

REPLIES = {Act.NEWS: digest, Act.MORE: more, Act.REWORK: rework, Act.TALK: talk, Act.RECALL: recall, Act.FORGET: forget}


def built_reply(scene: Scene, found: Register) -> tuple[Answer, list[Item]]:
    """`found` is what a model had been shown before it failed. The items are those of a numbered list in the reply."""
    draft, act = Draft(scene), scene.intent.act
    if act not in (Act.TALK, Act.FORGET):
        draft.add(*acknowledge(draft))
    if act is Act.ASK:
        answer_question(draft, found)
    else:
        REPLIES[act](draft)
    return draft.answer(), draft.items
