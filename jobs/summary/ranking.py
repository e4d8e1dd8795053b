"""Scores each sentence: the weight of its topics, times factors for its manner, such as proposal or question."""

import math
from collections.abc import Iterator, Set
from dataclasses import dataclass

from jobs.summary.sentences import Sentence
from jobs.summary.topics import Topics

MANNER = {
    "proposal": 1.6,
    "claim": 1.3,
    "formal": 0.7,
    "quotation": 0.7,
    "aside": 0.65,
    "pointing": 0.55,
    "debate": 0.5,
    "reported": 0.3,
    "question": 0.2,
    "fragment": 0.1,
    "courtesy": 0.01,
}
NAMES_A_PERSON = 0.55
FULL_WORDS = 11
LONG_SENTENCE = 220
COVERED = 0.5
NO_TOPIC = 0.3


@dataclass(frozen=True, slots=True)
class Ranked:
    sentence: Sentence
    manner: float
    topics: dict[str, float]

    def score(self, covered: Set[str] = frozenset()) -> float:
        """Squaring lets one central topic outweigh a list of passing ones."""
        squares = sum((weight * (COVERED if topic in covered else 1)) ** 2 for topic, weight in self.topics.items())
        return self.manner * math.cbrt(NO_TOPIC + squares)


def rank(sentences: list[Sentence], topics: Topics) -> list[Ranked]:
    return [
        Ranked(
            sentence,
            math.prod(_manner(sentence, topics)),
            {topic: topics.weights[topic] for topic in sentence.topics if topic in topics.weights},
        )
        for sentence in sentences
    ]


def _manner(sentence: Sentence, topics: Topics) -> Iterator[float]:
    yield from (factor for cue, factor in MANNER.items() if cue in sentence.cues)
    if not topics.people.isdisjoint(sentence.topics):
        yield NAMES_A_PERSON
    yield min(1, len(sentence.words) / FULL_WORDS)
    yield min(1, LONG_SENTENCE / len(sentence.text))
