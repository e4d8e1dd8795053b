from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from answers.reading import PART_CHARACTERS, read_part
from schemas.results import Span

small_parts = patch.multiple("answers.reading", PART_CHARACTERS=8, LONGEST_PARAGRAPH=4)
texts = st.text("ab \n🚂", max_size=40)
spans = st.lists(st.builds(Span, st.integers(0, 50), st.integers(0, 50)), max_size=4)


def document(text):
    return SimpleNamespace(text=text, language="sv")


@small_parts
@given(texts, spans)
def test_parts_hold_the_text_once_and_light_exactly_the_passages(text, passages):
    total = read_part(document(text), passages, "", 1).total
    runs = [run for number in range(1, total + 1) for run in read_part(document(text), passages, "", number).runs]
    assert "".join(run.text for run in runs) == text
    lit = {run.start + n for run in runs if run.is_lit for n in range(len(run.text))}
    assert lit == {n for start, end in passages for n in range(start, min(end, len(text)))}


@small_parts
@given(texts, st.integers(0, 40), st.integers(1, 8))
def test_passage_is_shown_whole_wherever_the_parts_divide(text, start, length):
    part = read_part(document(text), [Span(start, start + length)], "", None)
    assert "".join(run.text for run in part.runs if run.is_lit) == text[start : start + length]


def test_words_are_marked_in_the_part_that_is_read_of_megabytes():
    text = "Bron rostar. " * 400_000 + "🚂 Järnvägarna väntar."
    part = read_part(document(text), [Span(len(text) - 7, len(text))], "järnväg", None)
    assert part.number == part.total
    assert sum(len(run.text) for run in part.runs) <= PART_CHARACTERS
    assert [word.of(text) for run in part.runs for word in run.words] == ["Järnvägarna"]
