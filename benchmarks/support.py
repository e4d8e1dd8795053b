"""How often a sentence is marked when it cites the right speech and the wrong one, and how fast the guards are.

    python -m benchmarks.support PARAPHRASES.jsonl ARCHIVE.zip

PARAPHRASES has a speech's `id`, a `language`, and a `text` that goes on from its speaker's name ("wants more trains").
Lines with `held_out` true played no part in setting the thresholds.
No sentence names its speaker unless its row says so.
"""

import json
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from answers.guards.drafts import check
from answers.guards.register import Register
from benchmarks.harness import events_in
from jobs.cleaning import clean
from jobs.embedding.embedder import Embedder
from jobs.passages import split
from jobs.sentences import find_sentences
from jobs.support import Original, Passages, Support
from schemas.settings import Settings
from schemas.sources import Source

SHOWN_LENGTH = 3000  # as fetch_debate cuts a speech
OTHERS_SHOWN = 7
SUBJECTS = {"sv": "Talaren", "en": "The speaker"}


class Speech(NamedTuple):
    id: str
    debate: str
    original: Original


class Case(NamedTuple):
    kind: str
    language: str
    text: str
    right: Speech
    neighbours: list[Original]
    stranger: Original
    held_out: bool


def passages_of(embedder: Embedder, text: str) -> Passages:
    """As the store has them."""
    passages = split(text, find_sentences(text), embedder.tokenizer)
    vectors = embedder.embed([passage.token_ids for passage in passages])
    return {passage.span.of(text): vector for passage, vector in zip(passages, vectors, strict=True)}


def speeches_in(archive: Path) -> Iterator[Speech]:
    for document in map(clean, events_in(archive)):
        if (speech := document.speech) and speech.speaker and speech.party and len(document.text) > 500:
            original = Original(document.text, document.title or "", speech.speaker, speech.party)
            yield Speech(document.id, speech.debate_id or "", original)


def cases_of(paraphrases: Path, speeches: list[Speech]) -> Iterator[Case]:
    """The wrong speech is the nearest by another speaker, which often answers the right one."""
    places = {speech.id: place for place, speech in enumerate(speeches)}
    written = map(json.loads, paraphrases.read_text("utf-8").splitlines())
    for id, lines in map_reduce(written, lambda line: line["id"]).items():
        right, chance = speeches[places[id]], random.Random(id)
        others = [s for s in speeches if s.debate == right.debate and s.original.speaker != right.original.speaker]
        others.sort(key=lambda other: abs(int(other.id.rpartition("-")[2]) - int(id.rpartition("-")[2])))
        neighbours = [_shown(other) for other in others[:OTHERS_SHOWN]]
        texts = [(f"{line['language']} paraphrase", line["language"], line["text"]) for line in lines]
        texts += [("sv mechanical", "sv", text) for text in _mechanical(right, speeches, chance)]
        stranger = _shown(chance.choice([speech for speech in speeches if speech.debate != right.debate]))
        yield from (Case(*text, right, neighbours, stranger, lines[0]["held_out"]) for text in texts if neighbours)


def _shown(speech: Speech) -> Original:
    whole = speech.original
    return Original(whole.text[:SHOWN_LENGTH], whole.title, whole.speaker, whole.party)


def _mechanical(right: Speech, speeches: list[Speech], chance: random.Random) -> Iterator[str]:
    """Sentences of the speech, with a third of the words swapped for a stranger's."""
    text, foreign = right.original.text, chance.choice(speeches).original.text.lower().split()
    long = [words for start, end in find_sentences(text) if len(words := text[start:end].split()) >= 12]
    for words in chance.sample(long, min(3, len(long))):
        yield " ".join(chance.choice(foreign) if chance.random() < 1 / 3 else word for word in words)


def trials(case: Case) -> Iterator[tuple[str, str, list[Original]]]:
    """A name, the sentence, and what was shown. The first of that is cited."""
    right, nameless = case.right.original, f"{SUBJECTS[case.language]} {case.text}."
    named = f"{right.speaker} ({right.party}) {case.text}."
    yield "right", nameless, [right, *case.neighbours]
    yield "right, named", named, [right, *case.neighbours]
    yield "same debate", nameless, [*case.neighbours, right]
    yield "same debate, named", named, [*case.neighbours, right]
    yield "same debate, right one not shown", nameless, case.neighbours
    yield "other debate", nameless, [case.stranger, right, *case.neighbours]


def report_marks(cases: list[Case], embedder: Embedder, stored: Callable[[str], Passages]) -> None:
    marks = defaultdict(list)
    for case in cases:
        for name, sentence, shown in trials(case):
            originals = [replace(one, passages=stored(one.text)) for one in shown]
            judges = (Support(originals, case.language, one) for one in (embedder, None))
            marks["held out" if case.held_out else "development", case.kind, name].append(
                [not judge.bears_out(sentence, [0]) for judge in judges]
            )
    for row, outcomes in sorted(marks.items()):
        both, words = map(statistics.mean, zip(*outcomes, strict=True))
        print(f"{': '.join(row):66}{both:5.0%} of {len(outcomes):3} marked, {words:4.0%} with no embedder")


def report_time(cases: list[Case], embedder: Embedder | None, stored: Callable[[str], Passages]) -> None:
    """Answers of five sentences that cite five of twenty speeches shown."""
    seconds = []
    for start in range(0, len(cases) - 4, 5):
        five, register = cases[start : start + 5], Register()
        originals = [case.right.original for case in five] + [other for case in five for other in case.neighbours[:3]]
        for number, one in enumerate(originals):
            id = f"speech:{number}"
            register.show(Source(id=id, document_id=id, text=one.text, speaker=one.speaker, party=one.party))
        draft = " ".join(f"{case.right.original.speaker} {case.text} [{n}]." for n, case in enumerate(five, 1))
        passages = {id: stored(source.text) for id, [source] in register.documents.items()}
        started = time.process_time()
        check(draft, register, "", embedder, passages)
        seconds.append(time.process_time() - started)
    way = "with" if embedder else "without"
    median, most = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{cases[0].kind}, {way} the embedder: median {median:.0f} ms of CPU an answer, and at most {most:.0f}")


def main(paraphrases: str, archive: str) -> None:
    settings = Settings()
    embedder = Embedder(settings.embedding, settings.cache, 1)
    cases = list(cases_of(Path(paraphrases), list(speeches_in(Path(archive)))))
    stored = cache(partial(passages_of, embedder))
    for alike in map_reduce(cases, lambda case: case.kind).values():
        report_time(alike, None, stored)
        report_time(alike, embedder, stored)
    report_marks(cases, embedder, stored)


if __name__ == "__main__":
    main(*sys.argv[1:])
