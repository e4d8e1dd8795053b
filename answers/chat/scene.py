"""All that one turn has to go on."""

from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo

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

    @property
    def zone(self) -> tzinfo | None:
        """None stands for the system's, whose offset on another day may not be that of `now`."""
        is_fixed = isinstance(self.now.tzinfo, timezone)
        return None if is_fixed and self.now.utcoffset() == self.now.astimezone().utcoffset() else self.now.tzinfo


def latest_list(history: list[Exchange]) -> list[Item]:
    """What "the third one" points into. A turn that is about one item leaves the list as it was."""
    return next((exchange.turn.items for exchange in reversed(history) if exchange.turn.items), [])
