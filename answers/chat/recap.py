"""Writes the conversation out for a prompt. Whatever someone has written stands as a JSON string, on one line."""

import json
import re
from collections.abc import Iterator
from datetime import datetime

from answers.agent.brief import Brief
from answers.chat.scene import Scene, latest_list
from answers.clipping import clipped
from jobs.privacy import Veil
from schemas.chat import Act

ROOM = 6000  # characters for the earlier exchanges
LONGEST_SAID, LONGEST_LAST_ANSWER = 400, 3000
MOST_INTERESTS = 8
OLD_MARK = re.compile(r" ?\[(?:T?\d+|\?)\]")  # it would pass for a mark of this turn's results
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def brief_on(scene: Scene, veil: Veil, instructions: str, *facts: str) -> Brief:
    """The oldest exchanges give way first. `facts` stand nearest to the message."""
    kept, room = list[str](), ROOM
    for exchange in _exchanges(scene, veil):
        if (room := room - len(exchange)) < 0:
            break
        kept.append(exchange)
    background = "\n".join([*reversed(kept), *facts])
    message = told("The reader's message", scene.message, veil)
    return Brief(veil.hide(instructions), message, background, "chat_closing", may_be_cut=True, is_cut=room < 0)


def told(what: str, value: object, veil: Veil) -> str:
    return f"{what}: {json.dumps(veil.hide_value(value), ensure_ascii=False)}"


def today(now: datetime) -> dict[str, str]:
    return {"today": now.date().isoformat(), "weekday": WEEKDAYS[now.weekday()]}


def list_of(scene: Scene, veil: Veil) -> list[str]:
    items = {str(item.number): item.title for item in latest_list(scene.history)}
    return [told("The latest list", items, veil)] if items else []


def reader_of(scene: Scene, veil: Veil) -> list[str]:
    memory = scene.memory
    strongest = scene.interests[:MOST_INTERESTS]
    said = memory.said if scene.intent.act is Act.TALK else []
    known = {
        "The reader's name": memory.name,
        "The reader cares about": [one.topic for one in strongest if one.weight > 0],
        "The reader wants less of": [one.topic for one in strongest if one.weight < 0],
        "The reader has said before": [clipped(veil.hide(one), LONGEST_SAID) for one in said],
    }
    return [told(what, value, veil) for what, value in known.items() if value]


def _exchanges(scene: Scene, veil: Veil) -> Iterator[str]:
    """The latest first. Text is veiled before it is cut, so no part of a name is left bare."""
    for age, exchange in enumerate(reversed(scene.history)):
        message = clipped(veil.hide(exchange.message), LONGEST_SAID)
        answer = veil.hide(OLD_MARK.sub("", exchange.turn.answer))
        answer = clipped(answer, LONGEST_SAID if age else LONGEST_LAST_ANSWER)
        yield f"{told('Reader', message, veil)}\n{told('Assistant', answer, veil)}"
