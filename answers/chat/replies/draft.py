"""A reply as it is put together: its paragraphs, and the sources that they cite."""

import re
from collections.abc import Iterable

from answers.builtin.quoting import plain
from answers.chat.news.quoting import as_sources
from answers.chat.replies.phrases import Phrases, echo
from answers.chat.scene import Scene
from answers.clipping import clipped
from jobs.terms.words import UNSPACED
from schemas.answers import Answer, Cited, Outcome, Stretch
from schemas.chat import Item
from schemas.results import Span
from store.news import Report

LONGEST_TITLE, LONGEST_OUTLET = 200, 40
ENDED = re.compile(r"""[.!?…。！？]["'”’»」』)）]*$""")
UNSPACED_STOP = re.compile("(?<=[。！？]) ")
SLOGAN = re.compile(r"\s[-–—|:]\s|:\s")


class Draft:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.say = Phrases(scene.intent.language, scene.now.date(), len(scene.history))
        self.items: list[Item] = []
        self._paragraphs: list[str] = []
        self._sources: dict[str, Cited] = {}
        self._basis = Answer(answer="", outcome=Outcome.SERVER_BUILT)

    def add(self, *sentences: str) -> None:
        if paragraph := self.say.joined(sentences):
            self._paragraphs.append(paragraph)

    def take(self, answer: Answer) -> None:
        """Goes on from a finished answer, before anything else is cited."""
        self._basis, self._sources = answer, {source.document_id: source for source in answer.sources}
        self.add(answer.answer)

    def quote(self, report: Report, spans: list[Span], titled: bool = False) -> str:
        """The document's own words, and then their citation."""
        cited = self._cite(report, spans)
        words = ([title_of(report)] if titled and report.title else []) + [span.of(report.text) for span in spans]
        text = plain(" ".join(map(_ended, words or [cited.passages[0].text])))
        return f"{UNSPACED_STOP.sub('', text)} [{cited.number}]"

    def answer(self) -> Answer:
        written = {"answer": "\n\n".join(self._paragraphs), "sources": list(self._sources.values())}
        return self._basis.model_copy(update=written)

    def _cite(self, report: Report, spans: list[Span]) -> Cited:
        found = as_sources(report, spans, self.scene.zone)
        about = found[0].model_dump(exclude={"id", "text"})
        cited = self._sources.setdefault(report.document_id, Cited(number=len(self._sources) + 1, passages=[], **about))
        cited.passages += [new for one in found if (new := Stretch(id=one.id, text=one.text)) not in cited.passages]
        return cited


def title_of(report: Report) -> str:
    return plain(clipped(report.title or "", LONGEST_TITLE))


def voices_of(reports: Iterable[Report]) -> list[str]:
    """Who speaks or publishes, each once. A long name of a feed loses its slogan."""
    voices = (report.speaker or report.outlet for report in reports)
    return list(dict.fromkeys(echo(_without_slogan(voice)) for voice in voices if voice))


def _without_slogan(name: str) -> str:
    return clipped(SLOGAN.split(name)[0] or name, LONGEST_OUTLET)


def _ended(words: str) -> str:
    words = words.strip()
    return words if ENDED.search(words) else words.rstrip(",:;、") + ("。" if UNSPACED.search(words[-5:]) else ".")
