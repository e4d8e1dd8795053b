"""All that one turn has to go on."""

from dataclasses import dataclass
from datetime import datetime

from answers.resources import Resources
from schemas.access import Grant
from schemas.assistant import Mode, Persona
from schemas.chat import Exchange, Intent, Item, Memory


@dataclass(frozen=True)
class Scene:
    """`history` is the latest of the chat, the oldest first. `now` is in the reader's time zone."""

    resources: Resources
    grant: Grant
    message: str
    intent: Intent
    mode: Mode
    persona: Persona
    history: list[Exchange]
    memory: Memory
    now: datetime


def latest_list(history: list[Exchange]) -> list[Item]:
    """What "the third one" points into. A turn that is about one item leaves the list as it was."""
    return next((exchange.turn.items for exchange in reversed(history) if exchange.turn.items), [])
