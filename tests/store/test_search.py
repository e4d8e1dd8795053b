import numpy as np
import pytest

from jobs.terms import index_terms
from jobs.terms.lexemes import used_so_often
from jobs.terms.words import inflected_keys
from schemas.kinds import Kind
from schemas.results import Document
from store import search, text_index
from store.erasure import erase
from store.passages import write_vectors
from store.search import Scope


def speech(id, text, **fields):
    return {"kind": "speech", "source_id": id, "text": text, "language": "sv"} | fields


def holders(database, word, count=1):
    with search.searching(database):
        return len(text_index.postings(database, [used_so_often(word, count)])[0].numbers)


def test_every_word_and_phrase_of_a_huge_document_is_found(database, publish):
    publish([speech("1", "Kort.")])
    text = " ".join(f"och ord{n}" for n in range(150_000))
    database.execute("DELETE FROM terms")
    terms = index_terms(Document("speech:1", Kind.SPEECH, None, text, "sv", None, None, {}))
    text_index.write_terms(database, {"speech:1": terms})

    def has(phrase):
        return bool(search.members(database, Scope(required=[[list(map(inflected_keys, phrase.split()))]]), None))

    assert holders(database, "ord0") == holders(database, "ord149999") == holders(database, "och", 10) == 1
    assert has("ord149998 och ord149999")
    assert not has("ord149999 och ord149998")


def test_erasure_leaves_no_word_or_name(database, publish):
    publish([speech("1", "Hemligt ord.", metadata={"speaker": "Åsa Påhitt"})])
    left = "SELECT (SELECT count(*) FROM terms), (SELECT count(*) FROM labels)"
    assert database.execute(left).fetchone() == (1, 1)
    erase(database, ["speech:1"])
    assert database.execute(left).fetchone() == (0, 0)


def test_one_long_document_does_not_own_the_nearest(database, publish, embedder):
    publish([speech(str(n), f"Tal {n}.") for n in range(4)])
    noise = np.random.default_rng(0).normal(size=(303, embedder.recipe.dimensions))
    vectors = {"speech:0": {n.to_bytes(2): 1 + noise[n] / 2 for n in range(300)}}
    vectors |= {f"speech:{n}": {b"": 1 + noise[-n]} for n in (1, 2, 3)}
    write_vectors(database, embedder.recipe, vectors)
    with search.searching(database):
        assert len(search.nearest(database, Scope(), str([1] * embedder.recipe.dimensions), 4)) == 4


@pytest.fixture
def plans(database, publish):
    """The plans of the statements that run from here on."""
    publish([speech(str(n), f"Tal {n}.") for n in range(150)])
    notices = []
    database.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    database.execute("LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_level = notice")
    return notices


@pytest.mark.parametrize("scope", [Scope(), Scope(kinds=["speech"], excluded=[[frozenset({"sord"})]])])
def test_nearest_passages_come_from_hnsw(database, embedder, plans, scope):
    with search.searching(database):
        assert len(search.nearest(database, scope, str([1] * embedder.recipe.dimensions), 5)) >= 5
    assert "_embedding_idx" in "".join(plans)


def test_postings_come_from_the_text_index(database, plans):
    assert holders(database, "tal") == 150
    assert "Bitmap Index Scan on terms_by_entry" in "".join(plans)
