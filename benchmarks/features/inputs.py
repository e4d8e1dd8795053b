"""What the features are given, drawn from real documents by a seed."""

import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.harness import events_in
from schemas.events import Event
from schemas.kinds import Kind

SPEECHES = 100
LONG_DOCUMENT = "speech:long"
SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
MESSAGES = ("What happened this week?", "Tell me more about 1", "What was said about {}?", "I am interested in {}")


class Inputs:
    """Each call draws anew, so that no cache answers for a feature."""

    def __init__(self, archive: Path, articles: Path, seed: int) -> None:
        self._chance, self._numbers = random.Random(seed), count()
        every = events_in(archive)
        first = self._chance.randrange(len(every) - SPEECHES)
        self.speeches = every[first : first + SPEECHES]  # in a row, so that debates are whole
        self._swedish = _sentences(re.sub("<.*?>", " ", one.text or one.html or "") for one in self.speeches)
        self._english = _sentences(json.loads(line)["text"] for line in articles.read_text().splitlines())

    def prose(self, words: int) -> str:
        """Stored Swedish words, as they follow one another."""
        found: list[str] = []
        while len(found) < words:
            found += re.findall(r"[^\W\d]{4,}", self._chance.choice(self._swedish))
        return " ".join(found[:words])

    def passage(self, sentences: int) -> str:
        return " ".join(self._chance.choices(self._swedish, k=sentences))

    def long_document(self) -> Event:
        """The stored speeches as one. Most of its passages have their vectors already."""
        text = "\n\n".join(one.text or one.html or "" for one in self.speeches[: SPEECHES // 2])
        return Event(kind=Kind.SPEECH, source_id="long", **{"html" if self.speeches[0].html else "text": text})

    def articles(self, many: int) -> list[Event]:
        """Of one sentence each, over the last week."""
        return [
            Event(
                kind=Kind.ARTICLE,
                source_id=str(next(self._numbers)),
                title=" ".join(text.split()[:6]),
                text=text,
                published_at=datetime.now(UTC) - timedelta(days=self._chance.uniform(0, 6.5)),
            )
            for text in self._chance.sample(self._english, many)
        ]

    def messages(self, many: int) -> list[str]:
        topics = (max(sentence.split(), key=len) for sentence in self._chance.sample(self._english, many))
        return [MESSAGES[turn % len(MESSAGES)].format(topic) for turn, topic in enumerate(topics)]

    def with_values(self, sentences: int) -> dict[str, Any]:
        values = [round(self._chance.uniform(1, 10**6), 1) for _ in range(sentences)]
        text = " ".join(f"{self.prose(6)} {value} kronor.".replace(".", ",", 1) for value in values)
        return {"text": text, "language": "sv", "values": values}

    def with_sources(self, sentences: int) -> dict[str, Any]:
        """Each sentence stands in the source that it cites."""
        sources = [self._chance.choices(self._swedish, k=15) for _ in range(min(sentences, 50))]
        cited = (self._chance.randrange(len(sources)) for _ in range(sentences))
        return {
            "text": " ".join(f"{self._chance.choice(sources[place])[:-1]} [{place + 1}]." for place in cited),
            "sources": [{"id": f"s{place}", "text": " ".join(source)} for place, source in enumerate(sources)],
        }


def _sentences(texts: Iterator[str]) -> list[str]:
    found = (" ".join(sentence.split()) for text in texts for sentence in SENTENCE_END.split(text))
    return [sentence for sentence in found if 40 < len(sentence) < 160]
