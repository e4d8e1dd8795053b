"""The inputs of one turn: the message and its intent, the chat so far, and what is kept about the reader."""

from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo

from answers.resources import Resources
from schemas.access import Grant
from schemas.assistant import Mode, Persona
from schemas.chat import Act, Exchange, Intent, Interest, Item, Memory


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

    @property
    def interests(self) -> list[Interest]:
        """The strongest first, whether liked or disliked."""
        return sorted(self.memory.interests, key=lambda interest: -abs(interest.weight))

    @property
    def zone(self) -> tzinfo | None:
        """None stands for the system's, whose offset on another day may not be that of `now`."""
        is_fixed = isinstance(self.now.tzinfo, timezone)
        return None if is_fixed and self.now.utcoffset() == self.now.astimezone().utcoffset() else self.now.tzinfo


def latest_list(history: list[Exchange]) -> list[Item]:
    """What "the third one" points into: the list from its first item on, though it may have come in several turns."""
    items: dict[int, Item] = {}
    for exchange in reversed(history):
        if exchange.intent.act is not Act.TALK:
            items = {item.number: item for item in exchange.turn.items} | items
        if 1 in items:
            break
    return [items[number] for number in sorted(items)]
