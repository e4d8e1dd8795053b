"""How many truthful replies the summariser's checks keep as written, and how many falsified ones they stop.

    python -m benchmarks.checks PATH... [--documents 300] [--show]

Each reply is made of a document's own sentences, and goes through the real step with no server or database.
Such replies are truthful by construction, and closer to their source than a model's are.
"""

import argparse
import asyncio
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.figures import changed, reworded
from benchmarks.harness import events_in
from jobs.cleaning import clean
from jobs.llm.checked import Journal
from jobs.llm.prompt_files import Prompts
from jobs.sentences import find_sentences
from jobs.summary import summarise
from jobs.written.parts import split_into_parts
from jobs.written.step import NotAcceptedError, WriteSummary
from jobs.written.vocabulary import Vocabulary
from schemas.calls import Call, Misstep, Reply
from schemas.errors import BadInputError
from schemas.models import Casting, Model, Role
from schemas.results import Document

ONE_PART = 10**9
STEP = WriteSummary(Casting("summariser", Role(part_characters=ONE_PART), Model(name="none"), ""), Prompts(None))
CLAUSE_BREAK = re.compile(r"[,;:] | – | (?:men|eftersom|att) ")
QUOTE_MARK = re.compile('[”“"]')
CONTENT_WORD = re.compile(r"(?<= )[a-zåäö]{5,}(?= )")

Draft = dict[str, Any]


class Recital:
    """Takes the place of the client and the journal: it gives one reply, and notes what the checks found."""

    def __init__(self, draft: Draft) -> None:
        self._text = json.dumps(draft)
        self.calls: list[Call] = []

    async def complete(self, *_: object) -> Reply:
        return Reply(self._text, None, "stop", None, None, 0)

    async def recall(self, _: bytes) -> None:
        return None

    async def record(self, call: Call) -> None:
        self.calls.append(call)


async def missteps_of(document: Document, draft: Draft) -> list[Misstep]:
    recital: Any = Recital(draft)
    with suppress(NotAcceptedError):
        await STEP.run(
            document,
            Vocabulary(document.language),
            STEP.interview(STEP.casting, recital, Journal(recital.recall, recital.record)),
        )
    return recital.calls[0].missteps


def draft_of(statements: dict[int, str], tags: list[str]) -> Draft:
    arguments = [{"kind": "claim", "text": text, "sentences": [number]} for number, text in statements.items()]
    return {"summary": " ".join(list(statements.values())[:3]), "arguments": arguments, "tags": tags}


def truthful(document: Document, chosen: dict[int, str]) -> Iterator[tuple[str, Draft]]:
    speaker = " ".join((*document.speakers[:1], *(f"({party})" for party in document.parties[:1]))) or "Talaren"
    tags = summarise(document, find_sentences(document.text)).tags
    wordings = {
        "verbatim": str,
        "clauses": _longest_clause,
        "quotations": lambda sentence: f"Talaren säger ”{QUOTE_MARK.sub('’', _longest_clause(sentence))}”.",
        "reworded figures": lambda sentence: f"Det sägs att {reworded(sentence)}",
        "speaker's name": lambda sentence: f"{speaker} menar att {sentence[0].lower()}{sentence[1:]}",
    }
    for name, word in wordings.items():
        yield name, draft_of({number: word(sentence) for number, sentence in chosen.items()}, tags)


def falsified(chosen: dict[int, str], sentences: int, chance: random.Random) -> Iterator[tuple[str, Draft]]:
    """One fault in a reply that is otherwise verbatim."""
    lies = {f"figure: {kind}": {n: lie} for n, text in chosen.items() for kind, lie in changed(text, chance)}
    number, sentence = chance.choice(list(chosen.items()))
    if words := CONTENT_WORD.findall(clause := QUOTE_MARK.sub("", _longest_clause(sentence))):
        word = chance.choice(words)
        lies["quotation"] = {number: f"Talaren säger ”{clause.replace(f' {word} ', f' inte {word} ', 1)}”."}
    lies["pointer"] = {sentences + 1: sentence}
    lies["link"] = {number: f"{sentence} Se www.example.org."}
    for name, lie in lies.items():
        yield name, draft_of(chosen | lie, [])


def _longest_clause(sentence: str) -> str:
    return max(CLAUSE_BREAK.split(sentence), key=len).rstrip(".!?")


def _choose(sentences: list[str], chance: random.Random) -> dict[int, str]:
    """Six sentences, half of them with digits where the document has such, since that is where the checks bite."""
    usable = [(number, text) for number, text in enumerate(sentences, 1) if 40 <= len(text) <= 600]
    chance.shuffle(usable)
    with_digits = [(number, text) for number, text in usable if re.search(r"\d", text)]
    return dict(usable[:3] + with_digits[:3])


def _sample(path: Path, count: int, chance: random.Random) -> Iterator[Document]:
    events = [event for event in events_in(path) if not event.deleted]
    for event in chance.sample(events, min(count, len(events))):
        with suppress(BadInputError):
            yield clean(event)


async def measure(path: Path, count: int, show: bool) -> dict[str, list[bool]]:
    outcomes: dict[str, list[bool]] = defaultdict(list)
    chance = random.Random(0)
    for document in _sample(path, count, chance):
        [part] = split_into_parts(document.text, ONE_PART)
        if not (chosen := _choose([span.of(document.text) for span in part.sentences], chance)):
            continue
        for name, draft in truthful(document, chosen):
            missteps = await missteps_of(document, draft)
            for heading in ("kept", f"kept, {name}"):
                outcomes[heading].append(not missteps)
            if show and missteps:
                print(document.id, name, *(misstep.detail for misstep in missteps))
        for name, draft in falsified(chosen, len(part.sentences), chance):
            outcomes[f"stopped, {name}"].append(bool(await missteps_of(document, draft)))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="Swedish speeches or motions")
    parser.add_argument("--documents", type=int, default=300, help="how many to draw from each path")
    parser.add_argument("--show", action="store_true", help="print each false alarm")
    arguments = parser.parse_args()
    for path in arguments.paths:
        print(path.name)
        for name, outcomes in sorted(asyncio.run(measure(path, arguments.documents, arguments.show)).items()):
            print(f"  {name:28}{sum(outcomes) / len(outcomes):8.1%}  {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
