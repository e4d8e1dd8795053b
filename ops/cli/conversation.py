"""One chat with the HTTP service, from a pipe or at a prompt."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from importlib import import_module
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import tzlocal

from ops.cli.answer_page import answer_page, save_workbook
from ops.cli.output import harmless, say
from ops.cli.reaching import running_stack
from ops.cli.typed_lines import as_text
from schemas.chat import LONGEST_MESSAGE, Message, Turn
from schemas.errors import BadInputError, KvarnError
from schemas.tables import Table
from serving import client

PROMPT, SAVE = "> ", "/xlsx"
WELCOME = f"Ask for the news, or anything else. Ctrl-C stops an answer, Ctrl-D leaves, and {SAVE} FILE saves tables."


@dataclass
class Conversation:
    chat: UUID | None
    person: str | None
    persona: str | None
    timezone: str | None
    turns: list[Turn] = field(default_factory=list)

    @cached_property
    def port(self) -> int | None:
        return running_stack().http_port

    @property
    def tables(self) -> list[Table]:
        return [table for turn in self.turns for table in turn.tables]

    def tell(self, text: str) -> Turn:
        if len(text) > LONGEST_MESSAGE:  # the service reads a long message's beginning and end
            text = text[: LONGEST_MESSAGE // 2] + text[-LONGEST_MESSAGE // 2 :]
        about = {"chat": self.chat, "person": self.person, "persona": self.persona, "timezone": self.timezone}
        turn = client.chat(self.port, Message.model_validate({"message": text} | about), say)
        if self.chat and not self.turns and turn.chat != self.chat:
            say(f"The chat {self.chat} is gone or is someone else's, so this is a new one.")
        self.chat, self.person = turn.chat, turn.person
        self.turns.append(turn)
        return turn


def answer_each(conversation: Conversation, messages: Iterable[str], quietly: bool) -> bool:
    """Stops at a message that fails, since those after it may lean on its answer."""
    try:
        for message in messages:
            turn = conversation.tell(message)
            if not quietly:
                _show(turn)
    except KvarnError as error:
        say(f"kvarn: message {len(conversation.turns) + 1} got no answer, and no more were sent. {error}")
        return False
    return True


def talk(conversation: Conversation) -> None:
    with suppress(ImportError):
        import_module("readline")  # which gives `input` line editing, and a history that is never saved
    _ = conversation.port
    say(WELCOME)
    with suppress(EOFError):
        while True:
            try:
                _obey(conversation, _typed())
            except KeyboardInterrupt:
                print(file=sys.stderr)
            except KvarnError as error:
                say(f"kvarn: {error}")
    say(f"\nTo go on: kvarn chat --continue {conversation.chat}" if conversation.turns else "")


def own_zone() -> str:
    """A zone with no name, such as TZ=JST-9, is given by its present offset in whole hours."""
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(str(tzlocal.reload_localzone())).key
    hours = (datetime.now().astimezone().utcoffset() or timedelta()) / timedelta(hours=1)
    return f"Etc/GMT{-round(hours):+d}"


def _typed() -> str:
    """By the locale, bytes that do not fit it are either escaped or refused."""
    try:
        return as_text(input(PROMPT).encode(errors="surrogateescape"), "the message").strip()
    except UnicodeError:
        raise BadInputError("the message is not in your terminal's encoding. Type it again.") from None


def _obey(conversation: Conversation, line: str) -> None:
    command, _, file = line.partition(" ")
    if command == SAVE:
        latest = next((turn.tables for turn in reversed(conversation.turns) if turn.tables), [])
        save_workbook(latest, Path(file.strip() or "answer.xlsx").expanduser())
    elif line:
        _show(conversation.tell(line))


def _show(turn: Turn) -> None:
    print(harmless(answer_page(turn)), end="\n\n", flush=True)
