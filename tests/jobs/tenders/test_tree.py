import asyncio
from dataclasses import dataclass

from hypothesis import given
from hypothesis import strategies as st

from jobs.tenders.tree import merge, read_windows
from jobs.tenders.windows import Reading, split_into_windows
from schemas.papers import Clause, Form
from schemas.results import Span
from schemas.tenders import FileType

READERS = st.sampled_from(["paranoid", "coverage", "backwards", "boilerplate", "tables"])
FOUND = st.dictionaries(st.integers(0, 30), st.sampled_from(["price", "staff", None]))
READINGS = st.lists(st.tuples(READERS, st.builds(Reading, FOUND, st.frozensets(st.integers(0, 30), max_size=2))))


def clauses(texts):
    return [Clause(Span(0, len(text)), text, Form.SENTENCE, n) for n, text in enumerate(texts)]


def windows(texts, characters=400):
    return list(split_into_windows(clauses(texts), FileType.OTHER, characters))


@given(READINGS, st.randoms())
def test_order_of_replies_makes_no_difference(readings, chance):
    assert list(merge(readings).items()) == list(merge(chance.sample(readings, len(readings))).items())


@given(READINGS)
def test_one_finder_is_enough_and_each_clause_is_one_requirement_with_all_its_finders(readings):
    found = {(position, reader) for reader, reading in readings for position in reading.found}
    merged = [(position, reader) for position, verdict in merge(readings).items() for reader in verdict.found_by]
    assert sorted(merged) == sorted(found)


@given(st.lists(st.text(min_size=1, max_size=300), max_size=200))
def test_every_clause_is_in_one_window_that_fits(texts):
    split = windows(texts)
    assert [position for window in split for position in window.positions] == list(range(len(texts)))
    assert all(len(w.positions) == 1 or sum(len(texts[n]) for n in w.positions) <= 400 for w in split)


def test_clause_added_at_the_start_leaves_the_later_windows_as_they_were():
    def contents(texts):
        return {tuple(texts[n] for n in window.positions) for window in windows(texts, 2000)}

    texts = [f"The supplier shall paint wall {n}." for n in range(2000)]
    assert len(contents(["The supplier shall bring a ladder.", *texts]) - contents(texts)) <= 3


def test_slow_reader_holds_up_no_other_and_each_keeps_to_its_share_of_windows():
    @dataclass
    class Counting:
        name: str
        waits_for: object = None
        busy: int = 0
        most: int = 0
        done: int = 0

        async def read(self, window):
            self.busy += 1
            self.most = max(self.most, self.busy)
            await asyncio.sleep(0)
            while self.waits_for and self.waits_for.done < len(split):
                await asyncio.sleep(0)
            self.busy, self.done = self.busy - 1, self.done + 1
            return Reading({window.positions[0]: None})

    split, quick = windows(["x" * 300] * 25), Counting("quick")
    slow = Counting("slow", waits_for=quick)
    verdicts = asyncio.run(asyncio.wait_for(read_windows(split, [slow, quick], 10), 20))
    assert (slow.most, quick.most) == (10, 10)
    assert [verdict.found_by for verdict in verdicts.values()] == [("quick", "slow")] * 25
