"""The desk role: a model marks each draft from 1 to 5, and sends it back for as long as the mark rises."""

import asyncio
from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, Field

from answers.agent.brief import Brief
from answers.agent.cast import Cast
from answers.agent.narrator import JUDGING, REVISING
from answers.chat.recap import told
from answers.chat.scene import Scene
from answers.chat.searches import QUERIES, Texts
from answers.chat.writer import Writer
from answers.clipping import clipped
from jobs.llm.checked import Form
from jobs.llm.shapes import object_of
from schemas.answers import Answer, Finding
from schemas.chat import Act, Item

PATIENCE_SECONDS = 60
LONGEST_SOURCE, LONGEST_REASON = 500, 600


class Review(BaseModel):
    reason: str = ""
    mark: Annotated[int, Field(ge=1, le=5)]
    queries: Texts = []


REVIEW = Form(
    Review,
    object_of(reason={"type": "string"}, mark={"type": "integer", "enum": [1, 2, 3, 4, 5]}, queries=QUERIES),
    {"reason": "...", "mark": 3, "queries": ["..."]},
)


async def best_draft(scene: Scene, writer: Writer, cast: Cast, hear: Callable[[Finding], None]) -> Answer | None:
    """None if no draft passes the guards. One that the desk cannot judge stands."""
    mode, best, best_mark = scene.mode, None, 0
    draft = await writer.first_draft()
    if not mode.desk or mode.drafts == 1:
        return draft
    for drafts in range(1, mode.drafts + 1):
        if not draft or (best and draft.answer == best.answer):
            break
        hear(JUDGING)
        if not (review := await _review(scene, draft, writer.material.items, cast)):
            return draft
        if review.mark <= best_mark:
            break
        best, best_mark = draft, review.mark
        if best_mark >= mode.good_enough or drafts == mode.drafts:
            break
        hear(REVISING)
        draft = await writer.next_draft(clipped(review.reason, LONGEST_REASON), review.queries)
    return best


async def _review(scene: Scene, draft: Answer, stories: list[Item], cast: Cast) -> Review | None:
    player = cast.players["desk"]
    with player.log.forgiving():
        brief = await asyncio.to_thread(_brief, scene, draft, stories, cast)
        return await player.consult(brief, REVIEW, PATIENCE_SECONDS)
    return None


def _brief(scene: Scene, draft: Answer, stories: list[Item], cast: Cast) -> Brief:
    veil, mode = cast.veil, scene.mode
    instructions = cast.players["desk"].prompts.fill("chat_desk", standard=mode.desk, good_enough=str(mode.good_enough))
    texts = {source.number: veil.hide(" ".join(one.text for one in source.passages)) for source in draft.sources}
    lines = [told(f"Source [{number}]", clipped(text, LONGEST_SOURCE), veil) for number, text in texts.items()]
    lines += [told("The reader's earlier message", one.message, veil) for one in scene.history[-1:]]
    lines += [told("A story to tell", item.title, veil) for item in stories if scene.intent.act is Act.NEWS]
    lines.append(told("The reader's message", scene.message, veil))
    return Brief(veil.hide(instructions), told("The draft", draft.answer, veil), "\n".join(lines), may_be_cut=True)
