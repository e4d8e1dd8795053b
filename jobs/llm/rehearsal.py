"""A dry run of a step, to forecast its cost: notes the length of each prompt that has no cached reply."""

from collections.abc import Sequence
from typing import cast

from pydantic import BaseModel

from jobs.llm.checked import Completer, Interview, Journal, Question
from jobs.llm.formats import Shape
from jobs.llm.prompt_files import Prompts
from jobs.llm.protocol import Messages, length_of
from schemas.models import Casting


class Rehearsal(Interview):
    """Its reply is the stand-in of the shape that is asked for, so that the step goes on to its next question."""

    def __init__(
        self, casting: Casting, prompts: Prompts, recipe: str, journal: Journal, stand_ins: Sequence[BaseModel]
    ) -> None:
        super().__init__(cast(Completer, None), casting, prompts, recipe, journal)
        self.prompt_lengths: list[int] = []
        self._stand_ins = stand_ins

    async def _consult(self, question: Question[Shape], key: bytes, opening: Messages) -> Shape | None:
        self.prompt_lengths.append(length_of(opening))
        return next((reply for reply in self._stand_ins if isinstance(reply, question.form.shape)), None)
