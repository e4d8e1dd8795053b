"""A language model's replies, what was wrong with them, and the record of each call."""

from dataclasses import dataclass
from enum import StrEnum

CHARACTERS_PER_TOKEN = 3.3  # about, in Swedish


class MisstepKind(StrEnum):
    TRUNCATED = "truncated"
    MALFORMED = "malformed"
    REFUSED = "refused"
    INVENTED_FIGURE = "invented_figure"
    INVENTED_QUOTATION = "invented_quotation"
    INVENTED_LINK = "invented_link"
    INVENTED_POINTER = "invented_pointer"
    WRONG_LANGUAGE = "wrong_language"
    INVENTED_ID = "invented_id"
    UNCITED = "uncited"
    WRONG_PERIOD = "wrong_period"
    WRONG_ROW = "wrong_row"
    UNSUPPORTED_SENTENCE = "unsupported_sentence"
    REPEATED_SEARCH = "repeated_search"
    BROKEN_TOOL_CALL = "broken_tool_call"
    FALLBACK = "fallback"


@dataclass(frozen=True, slots=True)
class Misstep:
    """`detail` is written so that the model can be shown it."""

    kind: MisstepKind
    detail: str


@dataclass(frozen=True, slots=True)
class ToolCall:
    """`arguments` is None where they cannot be read."""

    name: str
    arguments: dict[str, object] | None


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    reasoning: str | None
    finish_reason: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    seconds: float
    tool_calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True, slots=True)
class Call:
    """One answered request. With no missteps it is accepted, and its text is kept under `key`.

    `characters` is the length of the prompt, and `rewrite` says that an earlier reply to it was refused.
    """

    key: bytes
    reply: Reply
    missteps: list[Misstep]
    characters: int
    rewrite: bool

    @property
    def tokens(self) -> int:
        """As the server counted them, or else a guess."""
        counted = (self.reply.prompt_tokens or 0) + (self.reply.completion_tokens or 0)
        return counted or round((self.characters + len(self.reply.text)) / CHARACTERS_PER_TOKEN)
