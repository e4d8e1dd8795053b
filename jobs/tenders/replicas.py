"""A replica: the model with one directive. It points at clauses by number, and the words stay the document's."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from jobs.llm.checked import Form, Interview, Question
from jobs.llm.prompt_files import Prompts, on_one_line
from jobs.llm.shapes import array_of, as_list, object_of
from jobs.tenders.windows import Reading, Window
from schemas.calls import Misstep, MisstepKind
from schemas.errors import BadInputError
from schemas.papers import Clause

BACKWARDS = "backwards"
# So many single clauses may fail before the rest of a window is given up, or a broken model would be asked without end.
PATIENCE = 2
LONGEST_CONTEXT = 300
# A small model copies the example, so one with empty lists would have it find nothing.
EXAMPLE = {"a category": [2, 3], "the next category": [7]}


class Pointers(BaseModel, extra="allow"):
    """Clause numbers by category."""

    __pydantic_extra__: dict[str, Annotated[list[int], BeforeValidator(as_list)]] = Field(init=False)


def in_own_order(categories: Mapping[str, str], seed: int, replica: str) -> dict[str, str]:
    names = sorted(categories)
    return {name: categories[name] for name in random.Random(f"{seed} {replica}").sample(names, len(names))}


@dataclass(frozen=True)
class Replica:
    name: str
    directive: str
    categories: Mapping[str, str]
    prompts: Prompts
    interview: Interview

    async def read(self, window: Window) -> Reading:
        """A window with no usable reply is read in halves. What is still left is missed, never "nothing found"."""
        reading, left = Reading(), [window]
        while left and len(reading.missed) < PATIENCE:
            part = left.pop()
            if found := await self._ask(part):
                reading |= found
            elif len(part.positions) > 1:
                left += reversed(part.halves())
            else:
                reading |= Reading(missed=frozenset(part.positions))
        return reading | Reading(missed=frozenset(position for part in left for position in part.positions))

    async def _ask(self, window: Window) -> Reading | None:
        try:
            pointers = await self.interview.ask(self.question(window))
        except BadInputError:  # too long, or refused
            return None
        if pointers is None:
            return None
        found: dict[int, str | None] = {}
        for category, numbers in pointers:
            for number in numbers:
                found.setdefault(window.positions[number - 1], category if category in self.categories else None)
        return Reading(found)

    def question(self, window: Window) -> Question[Pointers]:
        count = len(window.positions)
        numbers = array_of({"type": "integer", "minimum": 1, "maximum": count}, 0, count)
        schema = object_of(**dict.fromkeys(self.categories, numbers))
        listed = "\n".join(f"- {name}: {description}" for name, description in self.categories.items())
        return Question(
            instructions=self.prompts.fill("extract"),
            material="\n".join(_lines(window, backwards=self.name == BACKWARDS)),
            form=Form(Pointers, schema, EXAMPLE),
            check=partial(_invented, count),
            closing=self.prompts.fill("direct", directive=self.directive, categories=listed),
            divisible=True,
        )


def _invented(count: int, pointers: Pointers) -> list[Misstep]:
    invented = sorted({number for _, numbers in pointers for number in numbers if not 1 <= number <= count})
    return [
        Misstep(MisstepKind.INVENTED_POINTER, f"There is no clause {n}: they go from 1 to {count}.") for n in invented
    ]


def _lines(window: Window, backwards: bool) -> Iterator[str]:
    """Nothing here tells where in the file the window stands, so its replies outlast an amendment elsewhere."""
    yield f"# Type of file: {window.type.replace('_', ' ')}"
    numbered = [(number, window.clauses[position]) for number, position in enumerate(window.positions, 1)]
    before: Clause | None = None
    for number, clause in reversed(numbered) if backwards else numbered:
        if clause.section and clause.section != (before and before.section):
            yield f"# Section: {on_one_line(' > '.join(clause.section))[-LONGEST_CONTEXT:]}"
        if clause.lead_in and clause.lead_in != (before and before.lead_in):
            yield f"# Continues: {on_one_line(clause.lead_in)[-LONGEST_CONTEXT:]}"
        yield f"[{number}] {_place_in_table(clause, before)}{on_one_line(clause.text)}"
        before = clause


def _place_in_table(clause: Clause, before: Clause | None) -> str:
    if not clause.cell:
        return ""
    same_row = before and before.cell and before.cell.row_id == clause.cell.row_id
    heading = f"({on_one_line(clause.cell.heading)[:60]}) " if clause.cell.heading else ""
    return f"| {heading}" if same_row else heading
