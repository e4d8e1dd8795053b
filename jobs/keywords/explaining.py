"""An explanation from the evidence: its best sentences as they are, or a model's words once they have been checked."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated, NamedTuple

from more_itertools import map_reduce
from pydantic import BaseModel, BeforeValidator, Field

from jobs import numbers
from jobs.grounding import Source, language_name, pointer_missteps
from jobs.keywords import evidence
from jobs.keywords.evidence import Evidence
from jobs.llm.checked import Form, Interview, Question
from jobs.llm.prompt_files import Prompts, on_one_line
from jobs.llm.shapes import array_of, as_list, object_of
from jobs.written.forms import Prose
from schemas.calls import Misstep
from schemas.models import Casting
from schemas.results import fingerprint

VERSION = 1
BUILTIN_RECIPE = fingerprint("explain", VERSION, evidence.RECIPE)
PROMPTS = ("explain", "rewrite", "json", "yaml")
SHOWN_SENTENCES, OWN_SENTENCES, FEWEST_OWN = 16, 4, 2
WORTH_ADDING = 0.05
LONGEST_TITLE = 200


class Draft(NamedTuple):
    text: str
    cited: Sequence[Evidence]


class Account(BaseModel):
    explanation: Prose
    sentences: Annotated[list[int], BeforeValidator(as_list), Field(max_length=100)]


ACCOUNT = Form(
    Account,
    object_of(explanation={"type": "string"}, sentences=array_of({"type": "integer"}, 1, 8)),
    {"explanation": "...", "sentences": [1]},
)


def in_own_words(found: Sequence[Evidence]) -> Draft:
    cited = [one for n, one in enumerate(found[:OWN_SENTENCES]) if n < FEWEST_OWN or one.score >= WORTH_ADDING]
    return Draft(" ".join(on_one_line(one.text) for one in cited), cited)


class WriteExplanation:
    def __init__(self, casting: Casting, prompts: Prompts) -> None:
        self.casting, self.prompts = casting, prompts
        used = [prompts.texts[name] for name in PROMPTS]
        self.recipe = fingerprint(BUILTIN_RECIPE, *casting.recipe_parts, used, ACCOUNT.schema, numbers.RECIPE)

    async def run(self, keyword: str, found: Sequence[Evidence], interview: Interview) -> Draft | None:
        """In the language of most of the evidence. None when the rewrite fails its checks too."""
        sizes = accumulate((len(one.text) for one in found), initial=0)
        fitting = [one for one, size in zip(found, sizes, strict=False) if size < self.casting.role.part_characters]
        groups = map_reduce(fitting, lambda one: one.article.document_id).values()
        shown = [one for group in groups for one in sorted(group, key=lambda one: one.span)]
        [(language, _)] = Counter(one.article.language for one in shown).most_common(1)
        source = Source("\n\n".join(f"{_title(one)}\n\n{one.text}" for one in shown), language)

        def check(account: Account) -> list[Misstep]:
            return [
                *source.missteps_in(account.explanation),
                *source.language_missteps(account.explanation, language_name(language)),
                *pointer_missteps("The explanation", account.sentences, len(shown)),
            ]

        instructions = self.prompts.fill("explain", language=language_name(language))
        if not (account := await interview.ask(Question(instructions, _material(keyword, shown), ACCOUNT, check))):
            return None
        return Draft(account.explanation, [shown[number - 1] for number in dict.fromkeys(account.sentences)])


def _material(keyword: str, shown: Sequence[Evidence]) -> str:
    """One line for each title and sentence, so that no text can pass for another sentence's number."""
    lines = [f"Keyword: {on_one_line(keyword)}"]
    for number, one in enumerate(shown, 1):
        if number == 1 or one.article is not shown[number - 2].article:
            lines.append(f"\nArticle: {_title(one)}")
        lines.append(f"[{number}] {on_one_line(one.text)}")
    return "\n".join(lines)


def _title(one: Evidence) -> str:
    day = one.article.published_on
    return on_one_line((one.article.title or "")[:LONGEST_TITLE]) + (f" ({day})" if day else "")
