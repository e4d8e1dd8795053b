import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from answers.search.excerpts import Marker
from answers.search.query import Term
from jobs.terms.words import Language
from schemas.errors import BadInputError
from schemas.modes import Mode


def marked(hit):
    return [hit.text[start - hit.start_offset : end - hit.start_offset] for start, end in hit.matches]


def test_inflected_words_are_found_and_marked_as_written(add, hits):
    add(
        sv="Sjukvårdens köer kostar 75 000 kronor.",
        en={"text": "The negotiations failed.", "language": "en"},
        ja={"text": "日本では円安が進んでいる。", "language": "ja"},
        apart={"text": "百円。安い店だ。", "language": "ja"},
    )
    expected = {
        "SJUKVA\u030aRD": "Sjukvårdens",
        "75000": "75 000",
        "75 000": "75 000",
        "negotiate": "negotiations",
        "円安": "円安",
        "進": "進",
        "円安が進": "円安が進",
    }
    assert {query: [marked(hit) for hit in hits(query, mode="text")] for query in expected} == {
        query: [[words]] for query, words in expected.items()
    }


@pytest.mark.parametrize("mode", ["text", "hybrid"])
def test_compounds_rank_under_the_word_itself_even_in_a_long_document(add, find, mode):
    add(first="En kärnkraftsreaktor.", last="Ny fusionskärnkraft.", itself="Vi talar om annat. " * 60 + "Kärnkraften.")
    best, *rest = find("kärnkraft", mode)
    assert (best, sorted(rest)) == ("itself", ["first", "last"])


def test_a_short_word_is_not_found_at_the_end_of_unrelated_words(add, find):
    add(a="Elen är dyr enligt lagen.", b="Andelen växer med förslaget.")
    assert find("el OR lag") == ["a"]


def test_rare_words_repeated_words_and_short_documents_rank_higher(add, find):
    add(rare="Vargen sover.", short="Hunden sover.", long="Hunden sover i sin korg hela dagen.", twice="Hund, hundar.")
    assert find("varg OR hund") == ["rare", "twice", "short", "long"]


def test_operators(add, find):
    add(a="Hög skatt på bensin.", b="Skatten är hög på diesel.", c="Låga skatter på el.", d="EU-budgeten är klar.")
    expected = {
        "skatt hög": "ab",
        "skatt och diesel": "b",
        '"hög skatt"': "a",
        "”höga skatter”": "a",
        '"skatt hög"': "",
        "skatt -bensin": "bc",
        'skatt -"hög skatt"': "bc",
        "skatt NOT bensin": "bc",
        'skatt AND NOT "hög skatt"': "bc",
        "bensin OR el": "ac",
        'skatt "hög skatt" OR diesel': "ab",
        "eu-budget": "d",
        "budget-eu": "",
        "på": "abc",
        '"bensin': "a",
        "bensin OR": "a",
    }
    assert {query: "".join(sorted(find(query))) for query in expected} == expected


def test_a_title_is_searched_but_no_phrase_runs_from_it_into_the_text(add, hits, find):
    add(a={"title": "Om vargen", "text": "Jakten börjar snart."})
    [hit] = hits("varg", mode="text")
    assert (hit.title_matches, hit.text) == ([(3, 9)], "Jakten börjar snart.")
    assert find('"vargen jakten"') == []


def test_a_hit_is_the_passage_that_holds_the_words(add, hits):
    text = "Vi talar om annat i dag. " * 60 + "Fyrarna släcks vid kusten. " + "Vi talar om annat i morgon. " * 60
    add(a=text)
    [hit] = hits("fyr kust", mode="text")
    assert marked(hit) == ["Fyrarna", "kusten"]
    assert hit.text == text[hit.start_offset : hit.end_offset] != text


def test_an_edit_replaces_a_documents_words(add, find):
    add(a="Vargen sover.")
    add(a="Björnen sover.")
    assert (find("varg"), find("björn")) == ([], ["a"])


@pytest.mark.parametrize(
    ("query", "cause"),
    [("", "no word"), ('"" ?!\0', "no word"), ("-skatt", "only exclusions"), (f'"{"ord " * 300}"', "Shorten")],
)
def test_a_query_that_cannot_be_answered_says_why(hits, query, cause):
    with pytest.raises(BadInputError, match=cause):
        hits(query)


def test_any_query_is_answered_or_refused(add, hits):
    add(a="Skatt på 円安 är 3,5 %.")
    pieces = st.sampled_from([*"\"-'\\%_:*&|!()\0 円ﾞ½", " OR ", "skatt", "på", "3,5"]) | st.text(max_size=3)

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces).map("".join), st.sampled_from(Mode))
    def check(query, mode):
        try:
            found = [hit.text for hit in hits(query, mode=mode)]
        except BadInputError:
            return
        assert found in ([], ["Skatt på 円安 är 3,5 %."])

    check()


def test_a_word_is_read_once_until_a_document_is_published(add, find, database, monkeypatch):
    add(a="Skolan.", b="Skolan och tågen.")
    assert find("skola") == ["a", "b"]
    with monkeypatch.context() as patch:
        patch.delattr("answers.search.bm25.postings")
        assert find("Skola -tåg") == ["a"]
    add(c="Skolor.")
    database.execute("DELETE FROM texts WHERE document_id = 'speech:a'")
    assert find("skola") == ["c", "b"]


@given(
    st.lists(
        st.sampled_from([*" \n-,İ•\u0301", "Skol", "ａ", "an", "idé", "ide", "s", "för", "\xad", "1", " 000", "kr"])
    ).map("".join),
    st.sets(st.sampled_from(["skola", "idé", "kr", "i", "förskolans"]), min_size=1),
)
def test_skimming_marks_what_reading_every_word_would(text, words):
    terms = dict.fromkeys(map(Term, words), 1.0)
    reading = Marker(terms | {Term("a phrase that is absent"): 1.0})
    assert Marker(terms).matches(text, Language.SWEDISH) == reading.matches(text, Language.SWEDISH)
