"""The numbered list in a model's answer. Its items are read from the text, so they are what the reader sees."""

import re
from collections.abc import Iterator, Sequence

from more_itertools import unique_everseen

from answers.guards.drafts import Verdict
from answers.guards.layout import NUMBERING
from schemas.answers import Answer, Cited
from schemas.calls import Misstep, MisstepKind
from schemas.chat import Item

ENTRY = re.compile(rf"^(?:#+ |[-*] | )?{NUMBERING.pattern}", re.MULTILINE)
CITATION = re.compile(r"\[(\d+)\]")


def renumbered(answer: Answer, known: Sequence[Item], first: int) -> tuple[Answer, list[Item]]:
    """The list counts on from `first`, whatever the model wrote. An entry is the known item that it first cites."""
    text, spans = answer.answer, answer.unsupported
    for number, entry in reversed(list(enumerate(ENTRY.finditer(text), first))):
        text = f"{text[: entry.start(1)]}{number}{text[entry.end(1) :]}"
        grown, at = len(str(number)) - len(entry[1]), entry.start(1)
        spans = [(start + grown * (start > at), end + grown * (end > at)) for start, end in spans]
    cited = enumerate(_cited_by_entries(answer.answer, answer.sources), first)
    items = [_item(sources, known).model_copy(update={"number": number}) for number, sources in cited if sources]
    return answer.model_copy(update={"answer": text, "unsupported": spans}), items


def in_order_told(answer: Answer, known: Sequence[Item], first: int) -> list[Item]:
    """For news that is told in prose."""
    told = (item for source in answer.sources for item in known if source.document_id in item.document_ids)
    return [item.model_copy(update={"number": n}) for n, item in enumerate(unique_everseen(told, key=id), first)]


def uncited_entries(verdict: Verdict) -> list[Misstep]:
    cited = enumerate(_cited_by_entries(verdict.text, verdict.sources), 1)
    return [Misstep(MisstepKind.UNCITED, f"Entry {number} cites nothing.") for number, sources in cited if not sources]


def _cited_by_entries(text: str, sources: list[Cited]) -> Iterator[list[Cited]]:
    by_number = {str(source.number): source for source in sources}
    for entry in ENTRY.split(text)[2::2]:
        yield [by_number[number] for number in dict.fromkeys(CITATION.findall(entry)) if number in by_number]


def _item(sources: list[Cited], known: Sequence[Item]) -> Item:
    ids, lead = [source.document_id for source in sources], sources[0]
    own = Item(number=0, title=lead.title or lead.speaker or lead.document_id, document_ids=ids)
    return next((item for id in ids for item in known if id in item.document_ids), own)
