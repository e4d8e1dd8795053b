"""The summarise step: a model reads each part of a document, and then combines the parts' summaries."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from more_itertools import chunked, constrained_batches

from jobs import numbers
from jobs.grounding import Source, language_name, pointer_missteps
from jobs.llm.checked import Completer, Interview, Journal, Question
from jobs.llm.prompt_files import Prompts, on_one_line
from jobs.written.forms import MOST_TAGS, OVERVIEW, READING, Overview, Reading
from jobs.written.parts import Part, split_into_parts
from jobs.written.vocabulary import Vocabulary
from schemas.calls import Misstep
from schemas.errors import KvarnError, TooLongError
from schemas.ledger import SUMMARISE
from schemas.models import Casting
from schemas.results import Argument, Document, Summary, WrittenArgument, fingerprint

T = TypeVar("T")

VERSION = 1
PARTS_AT_ONCE = 8
SHARED_PROMPTS = ("tags", "rewrite", "json", "yaml")


class Genre(NamedTuple):
    """The prompts for one sort of document. Each genre has a recipe of its own."""

    summarise: str
    combine: str


PARLIAMENT, NEWS = Genre("summarise", "combine"), Genre("summarise_article", "combine_article")


class NotAcceptedError(KvarnError):
    """A reply failed its checks twice, so the built-in summary stands."""


class WriteSummary:
    name = SUMMARISE

    def __init__(self, casting: Casting, prompts: Prompts, genre: Genre = PARLIAMENT) -> None:
        self.casting, self.prompts, self.genre = casting, prompts, genre
        used = [prompts.texts[name] for name in (*genre, *SHARED_PROMPTS)]
        self.recipe = fingerprint(self.name, VERSION, *casting.recipe_parts, used, READING.schema, numbers.RECIPE)

    def interview(self, casting: Casting, client: Completer, journal: Journal) -> Interview:
        return Interview(client, casting, self.prompts, self.cache_key(casting), journal)

    def cache_key(self, _: Casting) -> str:
        return self.recipe

    async def run(self, document: Document, vocabulary: Vocabulary, interview: Interview) -> Summary:
        writing = Writing(document, vocabulary, self.prompts, interview, self.genre)
        characters = self.casting.role.part_characters
        groups = await _together(map(writing.read, split_into_parts(document.text, characters)))
        readings = [reading for group in groups for reading in group]
        tags = Counter(tag for _, reading in readings for tag in dict.fromkeys(vocabulary.spell(reading.tags)))
        return Summary(
            summary=await writing.combine([reading.summary for _, reading in readings], characters),
            sentences=[],
            arguments=[argument for part, reading in readings for argument in _arguments(part, reading)],
            tags=[tag for tag, _ in tags.most_common(MOST_TAGS if len(readings) == 1 else 2 * MOST_TAGS)],
            method=self.casting.model.name,
            recipe=self.recipe,
        )


class Writing:
    """The work on one document. Whatever part a reply is about, it is checked against the whole."""

    def __init__(
        self, document: Document, vocabulary: Vocabulary, prompts: Prompts, interview: Interview, genre: Genre
    ) -> None:
        self._vocabulary, self._prompts, self._interview, self._genre = vocabulary, prompts, interview, genre
        self._heading = _heading(document)
        self._source = Source(f"{document.text}\n\n{self._heading}", document.language)
        self._language = language_name(document.language)

    async def read(self, part: Part) -> list[tuple[Part, Reading]]:
        """A part that the model's window cannot hold is read in halves."""
        material = part.numbered()
        tags = self._vocabulary.suggestions(material)
        question = Question(
            instructions=self._prompts.fill(self._genre.summarise, language=self._language),
            material=f"{self._heading}\n\n{material}",
            form=READING,
            check=partial(self._check_reading, part),
            hint=self._prompts.fill("tags", tags=", ".join(tags)) if tags else "",
        )
        try:
            return [(part, _accepted(await self._interview.ask(question)))]
        except TooLongError:
            if len(part.sentences) < 2:
                raise
        return [reading for half in part.halves() for reading in await self.read(half)]

    async def combine(self, summaries: Sequence[str], characters: int) -> str:
        while len(summaries) > 1:
            room = max(characters, 2 * max(map(len, summaries)))
            summaries = await _together(map(self._combine_group, constrained_batches(summaries, room)))
        return summaries[0]

    async def _combine_group(self, summaries: Sequence[str]) -> str:
        if len(summaries) == 1:
            return summaries[0]
        instructions = self._prompts.fill(self._genre.combine, language=self._language)
        question = Question(instructions, "\n\n".join((self._heading, *summaries)), OVERVIEW, self._check_overview)
        try:
            return _accepted(await self._interview.ask(question)).summary
        except TooLongError:
            if len(summaries) == 2:
                raise
        middle = len(summaries) // 2
        halves = [await self._combine_group(half) for half in (summaries[:middle], summaries[middle:])]
        return await self._combine_group(halves)

    def _check_overview(self, overview: Overview) -> list[Misstep]:
        summary = overview.summary
        return [*self._source.missteps_in(summary), *self._source.language_missteps(summary, self._language)]

    def _check_reading(self, part: Part, reading: Reading) -> list[Misstep]:
        missteps = self._check_overview(reading)
        for text in (*(point.text for point in reading.arguments), *reading.tags):
            missteps += self._source.missteps_in(text)
        for point in reading.arguments:
            missteps += pointer_missteps("An argument", point.sentences, len(part.sentences))
        return list(dict.fromkeys(missteps))


def _heading(document: Document) -> str:
    speakers, parties = ", ".join(document.speakers[:5]), ", ".join(document.parties[:8])
    facts = {"Kind": document.kind, "Title": document.title, "By": speakers, "Party": parties}
    return "\n".join(f"{name}: {on_one_line(fact)}" for name, fact in facts.items() if fact)


def _arguments(part: Part, reading: Reading) -> Iterator[Argument]:
    """The model gives numbers, and the words that an argument points at come from the document."""
    for point in reading.arguments:
        support = part.stretches(point.sentences)
        yield WrittenArgument(point.kind, support[0].of(part.text), *support[0], statement=point.text, support=support)


def _accepted(value: T | None) -> T:
    if value is None:
        raise NotAcceptedError
    return value


async def _together(questions: Iterable[Awaitable[T]]) -> list[T]:
    """A few at a time. After a failure no more are started, and those under way finish, so their replies are kept."""
    results: list[T] = []
    for some in chunked(questions, PARTS_AT_ONCE):
        for outcome in await asyncio.gather(*some, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            results.append(outcome)
    return results
