"""What was shown of one document."""

from dataclasses import dataclass
from functools import cached_property

from jobs.cleaning.language import language_of


@dataclass(frozen=True)
class Original:
    text: str
    title: str = ""
    speaker: str = ""
    party: str = ""

    @cached_property
    def lowered(self) -> str:
        return f" {self.title} {self.text}".lower().replace("\n", " ")

    @cached_property
    def language(self) -> str:
        return language_of(None, self.text)
