"""The instructions, background and question that a model is given. Private names in them are already hidden."""

from dataclasses import dataclass

from answers.clipping import without_middle
from jobs.llm.checked import inert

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
            self.question = without_middle(self.question, max(len(self.question) // 2, LEAST_CHARACTERS))
        self.is_cut |= len(self.text) < before
        return len(self.text) < before
