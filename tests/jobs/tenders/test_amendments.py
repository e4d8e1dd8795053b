from hypothesis import given
from hypothesis import strategies as st

from jobs.tenders.amendments import identify
from schemas.tenders import Wording

TEXTS = st.lists(st.sampled_from(["Ja", "Ange pris.", "Bifoga ett CV.", "Bifoga ett intyg.", "Vite är 5 000 kr."]))


def wordings(texts):
    return [text if isinstance(text, Wording) else Wording("", text) for text in texts]


def amend(before, after):
    """For each clause after, its position before."""
    ids = identify("tender:p/a", wordings(before), {})
    kept = identify("tender:p/a", wordings(after), dict(zip(ids, wordings(before), strict=True)))
    assert len(set(kept)) == len(after)
    return [ids.index(id) if id in ids else None for id in kept]


@given(TEXTS, TEXTS)
def test_ids_stay_distinct_and_words_that_stay_keep_an_id_of_theirs(before, after):
    was = amend(before, after)
    for text in set(after):
        kept = [n for n, own in zip(was, after, strict=True) if own == text and n is not None and before[n] == text]
        assert len(kept) == min(before.count(text), after.count(text))


@given(TEXTS)
def test_unchanged_file_keeps_every_id(texts):
    assert amend(texts, texts) == list(range(len(texts)))


def test_changed_figure_keeps_the_id_and_a_new_clause_in_its_place_does_not():
    before = ["Anbud lämnas på svenska.", "Försäkringen ska täcka 10 miljoner kronor.", "Möten hålls varje månad."]
    after = ["Inledning", before[0], "Försäkringen ska täcka 20 miljoner kronor.", "Fakturor skickas digitalt."]
    assert amend(before, after) == [None, 0, 1, None]


def test_identical_sentences_stay_with_their_own_sections():
    def sections(*names):
        return [Wording(f"{n} {name}", text) for n, name in enumerate(names) for text in (name, "Beskriv lösningen.")]

    assert amend(sections("Java", "SQL"), sections("Test", "Java", "SQL")) == [None, None, 0, 1, 2, 3]


def test_id_that_has_moved_to_another_file_is_not_made_again():
    ids = identify("tender:p/a", wordings(["Ange pris."]), {})
    assert identify("tender:p/a", wordings(["Ange pris."]), {}, taken=ids) != ids
