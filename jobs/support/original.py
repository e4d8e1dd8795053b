"""A source document, as far as the writer of an answer was shown it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from jobs.cleaning.language import language_of
from jobs.embedding.batching import Floats

Passages = Mapping[str, Floats]  # the text of each, with its vector


@dataclass(frozen=True)
class Original:
    text: str
    title: str = ""
    speaker: str = ""
    party: str = ""
    passages: Passages = field(default_factory=dict, compare=False)

    @cached_property
    def lowered(self) -> str:
        return f" {self.title} {self.text}".lower().replace("\n", " ")

    @cached_property
    def language(self) -> str:
        return language_of(None, self.text)
