"""Openings and resolutions as one plain-text message, for people to read."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from schemas.alerts import Alert
from streams.monitor.wording import moment

SEE_THE_REST = "`kvarn alerts --all` says what is wrong with each, and what to do."
TITLE_CHARACTERS, SUBJECT_CHARACTERS = 140, 200
MENTION = re.compile(r"(?<!\w)@(?=\S)")  # several chats take @channel or @everyone as a call even in plain text
NOT_FOR_A_TITLE = re.compile(r"[^\w.,:/'-]+")  # few services escape one
BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Letter:
    """`covers` is how many it tells of, from the first."""

    title: str
    body: str
    covers: int


def compose(news: Sequence[Alert], room: int) -> Letter:
    """All in full where `room` characters allow. Otherwise a line each, for as many as fit."""
    body, covers = "\n\n".join(map(in_full, news)), len(news)
    if len(body) > room and covers > 1:
        lines = list(map(_headline, news))
        covers = max(1, bisect(list(accumulate(len(line) + 1 for line in lines)), room - len(SEE_THE_REST) - 1))
        body = "\n".join([*lines[:covers], "", SEE_THE_REST])
    title = NOT_FOR_A_TITLE.sub(" ", _title(news[:covers])).strip()
    return Letter(_shortened(title, TITLE_CHARACTERS), MENTION.sub("@\u200b", _shortened(body, room)), covers)


def in_full(alert: Alert) -> str:
    times = f"Since {moment(alert.opened_at)}"
    if alert.resolved_at:
        times = f"From {moment(alert.opened_at)} to {moment(alert.resolved_at)}. It was"
    return f"{_headline(alert)}\n{times}: {BLANKS.sub(' ', alert.message)}"


def _headline(alert: Alert) -> str:
    subject = _shortened(BLANKS.sub(" ", alert.subject), SUBJECT_CHARACTERS)
    return f"{'Resolved' if alert.resolved_at else 'Alert'}, {alert.check_name}: {subject}"


def _title(news: Sequence[Alert]) -> str:
    if len(news) == 1:
        return f"Kvarn: {_headline(news[0])}"
    resolved = sum(alert.resolved_at is not None for alert in news)
    return f"Kvarn's alerts: {len(news) - resolved} opened, {resolved} resolved"


def _shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1]}…"
