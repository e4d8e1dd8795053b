"""What a message asks for, by rule and with no model."""

from datetime import date

from answers.builtin.periods import Days, read_period
from answers.builtin.wording import language_of, wording_for
from schemas.assistant import Mode
from schemas.chat import Act, Exchange, Intent


def understand(message: str, history: list[Exchange], modes: dict[str, Mode], today: date) -> Intent:
    language = language_of(message)
    days, _ = read_period(message, wording_for(language), today)
    act, mode = (Act.NEWS, "digest") if days else (Act.ASK, "brief")
    since, until = days or Days()
    return Intent(act=act, mode=mode, language=language, question=message, since=since, until=until)
