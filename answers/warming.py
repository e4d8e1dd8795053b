"""Loads and compiles ahead of time what a first question, turn or check would wait for. Nothing is stored or sent."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from answers.builtin import cannot_answer
from answers.builtin.calculated import asks_for_figures
from answers.builtin.choice import cues_in
from answers.builtin.closeness import Meaning
from answers.builtin.question import Known, readings
from answers.builtin.wording import LISTS, wording_for
from answers.chat.news.fitting import Topics
from answers.chat.rules.wording import compile_patterns
from answers.resources import Resources
from answers.verify import verify
from schemas.errors import KvarnError
from schemas.verify import Original, Submitted
from store.vectors import active_set

TOPIC = "kvarn"


def warming_steps(resources: Resources) -> Iterator[Callable[[], None]]:
    """Each takes a second or less."""
    yield compile_patterns
    yield partial(_embed_yardsticks, resources)
    for language in LISTS:
        yield partial(_read_a_question, language)
        yield partial(_check_a_text, language)


def _embed_yardsticks(resources: Resources) -> None:
    with suppress(KvarnError), resources.pool.connection() as connection:
        if (stored := active_set(connection)) and (embedder := resources.embedders.of(stored)).is_local:
            Meaning(embedder, TOPIC)
            Topics(connection, resources, [TOPIC])


def _read_a_question(language: str) -> None:
    asked, wording = cannot_answer(language), wording_for(language)
    asks_for_figures(asked, wording)
    list(readings(asked, wording, Known([], [], []), datetime.now(UTC).date()))
    cues_in(language)


def _check_a_text(language: str) -> None:
    """This loads the dictionary, which a chat needs too."""
    text = f"{cannot_answer(language)} 12"
    verify(Submitted(text=f"{text} [1]", sources=[Original(id="1", text=text)]))
