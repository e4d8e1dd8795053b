"""What a model is asked to do. All text in here is veiled."""

from dataclasses import dataclass

from answers.tools.results import clipped
from jobs.llm.checked import inert
from schemas.answers import LONGEST_QUESTION

LEAST_CHARACTERS = 400


@dataclass
class Brief:
    """`background` stands before the question, the latest last. `closing` names the prompt that follows any results."""

    instructions: str
    question: str
    background: str = ""
    closing: str = "research_answer"
    may_be_cut: bool = False
    is_cut: bool = False

    @property
    def text(self) -> str:
        return inert("\n\n".join(filter(None, (self.background, self.question))))

    def shrink(self) -> bool:
        """False if it can get no shorter and still say anything."""
        before = len(self.text)
        if self.may_be_cut:
            self.background = self.background[-max(len(self.background) // 2, LEAST_CHARACTERS) :]
            self.question = shortened(self.question, max(len(self.question) // 2, LEAST_CHARACTERS))
        self.is_cut |= len(self.text) < before
        return len(self.text) < before


def shortened(text: str, most: int = LONGEST_QUESTION) -> str:
    """Without its middle, since a wish stands before or after what has been pasted."""
    return text if len(text) <= most else clipped(text, most // 2) + text[-(most // 2) :]
