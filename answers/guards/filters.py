"""Checks the arguments that a model gives a calculation, since they are shown and count as evidence."""

import re

from answers.guards.citations import Citations
from answers.guards.register import Register
from jobs.numbers import read_in_any_language


def is_invented(text: str, question: str, register: Register) -> bool:
    """Whether it has a figure, id or link that is neither in the question nor in what the model was shown."""
    (citations := Citations(register, question)).read(text)
    asked = {figure.value for figure in read_in_any_language(question)}
    figures = [figure.text for figure in read_in_any_language(text) if figure.value not in asked]
    known, claimed = "\n".join([question, *register.texts()]), [text] if citations.missteps else figures
    return not all(re.search(rf"(?<!\d){re.escape(one)}(?!\d)", known, re.I) for one in claimed)
