"""The forms that a list of stories can take: numbered entries, headlines, or a script to be read aloud."""

from typing import NamedTuple

from answers.chat.replies.draft import Draft, voices_of
from answers.chat.replies.phrases import echo
from schemas.results import Span
from store.news import Report

FORMS = ("list", "shorter", "script")
NAMED_OUTLETS = 3


class Piece(NamedTuple):
    """The first report is quoted. With no `number`, it is no entry of a list."""

    number: int | None
    reports: list[Report]
    spans: list[Span]
    remark: str = ""

    @property
    def is_titled(self) -> bool:
        return bool(self.number) or not self.spans


def write(draft: Draft, pieces: list[Piece], form: str) -> None:
    if form == "script":
        _script(draft, pieces)
    elif form == "shorter":
        draft.add("\n".join(_headline(draft, piece) for piece in pieces))
    else:
        for piece in pieces:
            words = draft.quote(piece.reports[0], piece.spans, piece.is_titled)
            draft.add(f"{_marker(piece)} {words}{_credit(draft, piece)}")


def _headline(draft: Draft, piece: Piece) -> str:
    """An entry's title, or else the first sentence."""
    is_titled = bool(piece.is_titled and piece.reports[0].title)
    return f"{_marker(piece)} {draft.quote(piece.reports[0], [] if is_titled else piece.spans[:1], is_titled)}"


def _script(draft: Draft, pieces: list[Piece]) -> None:
    say, host = draft.say, echo(draft.scene.persona.name)
    draft.add(say("script_opening", host=host))
    for place, piece in enumerate(pieces):
        turn = "script_first" if place == 0 else "script_last" if place == len(pieces) - 1 else "script_next"
        voices = voices_of(piece.reports[:1])
        bridge = say.nth(f"{turn}_from", place, voice=voices[0]) if voices else say.nth(turn, place)
        is_titled = piece.is_titled or (place == 0 and bool(piece.reports[0].dated_at))
        draft.add(bridge, draft.quote(piece.reports[0], piece.spans, is_titled))
    draft.add(say("script_ending", host=host))


def _marker(piece: Piece) -> str:
    return f"{piece.number}." if piece.number else "-"


def _credit(draft: Draft, piece: Piece) -> str:
    say, voices = draft.say, voices_of(piece.reports)
    named = say("comma").join(voices[:NAMED_OUTLETS])
    named = say("and_others", named=named, count=len(voices) - NAMED_OUTLETS) if voices[NAMED_OUTLETS:] else named
    words = say("semicolon").join(filter(None, (named, piece.remark)))
    return say("aside", words=words) if words else ""
