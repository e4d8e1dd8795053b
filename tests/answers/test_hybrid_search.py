import json
from dataclasses import replace

import pytest
from pydantic import ValidationError

from answers.search import search
from answers.search.facets import facets
from schemas.access import EVERY_KIND
from schemas.errors import SetupError
from schemas.search import Search

MODES = ["text", "semantic", "hybrid"]


def by(speaker, party, day, person_id):
    metadata = {"speaker": speaker, "party": party, "person_id": person_id}
    return {"text": f"Skolan behöver pengar {day}.", "published_at": f"{day}T00:30:00+01:00", "metadata": metadata}


def test_meaning_is_found_with_no_shared_word(add, find):
    add(care="Patienterna väntar på läkare.", rail="Tågen är försenade.", farm="Skörden av vete blev god.")
    assert find("hospital queues", "semantic")[0] == find("hospital queues", "hybrid")[0] == "care"


def test_hybrid_puts_the_holder_of_a_code_first(add, find):
    add(holder="Skörden av vete blev god i år. " * 12 + "Se zq81x.", alike="Zq82x.", other="Qx.")
    assert find("zq81x", "semantic")[0] != "holder"
    assert find("zq81x", "hybrid")[0] == "holder"


@pytest.mark.parametrize("mode", ["semantic", "hybrid"])
def test_phrases_and_exclusions_hold_beside_meaning(add, find, mode):
    add(a="Hög skatt på bensin.", b="Skatten är hög på diesel.", c="Tågen är försenade.")
    assert find('bränsle "hög skatt"', mode) == ["a"]
    assert find("bränsleskatt -diesel", mode) == ["a", "c"]


@pytest.mark.parametrize("mode", MODES)
def test_filters(add, find, mode):
    add(
        a=by("Åsa Påhitt", "S", "2022-12-31", "1"),
        b=by("Statsrådet Åsa Diktad (S)", "S", "2023-02-28", "1"),
        c=by("Bo Diktad", "MP", "2023-03-01", "2"),
        d={"kind": "motion", "text": "Mer till skolan.", "metadata": {"speaker": "Åsa Påhitt", "party": "S"}},
    )
    cases = [
        ({"kind": ["motion"]}, "d"),
        ({"since": "2023"}, "bc"),
        ({"until": "2023-02"}, "ab"),
        ({"since": "2023-03-01", "until": "2023-03-01"}, "c"),
        ({"party": ["mp"]}, "c"),
        ({"party": ["mp", "s"], "kind": ["speech"]}, "abc"),
        ({"party": ["X"]}, ""),
        ({"speaker": ["ÅSA DIKTAD"]}, "abd"),
        ({"speaker": ["Finansminister A\u030asa Påhitt (S)"]}, "abd"),
        ({"speaker": ["bo"]}, "c"),
        ({"speaker": ["2"]}, "c"),
        ({"speaker": ["Bo Påhitt"]}, ""),
    ]
    assert [(filters, "".join(sorted(find("skola", mode, **filters)))) for filters, _ in cases] == cases


@pytest.mark.parametrize("wrong", [{"since": "i går"}, {"until": "2023-13"}, {"since": "2024", "until": "2023"}])
def test_a_wrong_date_names_its_field(wrong):
    with pytest.raises(ValidationError, match=list(wrong)[-1]):
        Search(q="skola", **wrong)


@pytest.mark.parametrize("narrow", [0, 1000], ids=["by index", "by comparing all"])
def test_a_filter_that_passes_only_far_documents_does_not_starve_the_result(add, find, database, monkeypatch, narrow):
    monkeypatch.setattr("answers.search.NARROW", narrow)
    database.execute("SET hnsw.max_scan_tuples = 1")
    add(**{f"near{n}": f"Skola {n}." for n in range(200)})
    add(**{f"far{n}": {"kind": "article", "text": f"Tåg {n} går förbi skolan på natten."} for n in range(3)})
    for mode in MODES:
        assert sorted(find("skola", mode, kind=["article"], limit=3)) == ["far0", "far1", "far2"]


def test_a_query_vector_never_meets_another_recipes_table(add, hits, embedder, monkeypatch):
    add(a="Skolan.")
    monkeypatch.setattr(embedder, "recipe", replace(embedder.recipe, recipe="other"))
    with pytest.raises(SetupError, match="embedding_model"):
        hits("skola")


def test_hybrid_answers_real_questions(real_data, add, find):
    documents, queries = (
        list(map(json.loads, (real_data / "retrieval" / name).read_bytes().splitlines()))
        for name in ("documents.jsonl", "queries.jsonl")
    )
    add(**{document["id"]: {"kind": "article", "text": document["text"]} for document in documents})
    answered = [query for query in queries if set(find(query["query"], "hybrid", limit=5)) & set(query["relevant"])]
    assert len(answered) / len(queries) >= 0.85


def test_pages_neither_repeat_nor_skip_a_hit(add, hits, monkeypatch):
    monkeypatch.setattr("answers.search.STAGES", ((2, 2), (5, 5), (1000, 1000)))
    subjects = ["skolan", "tågen", "vården", "skolans mat", "lärare och elever", "skatten"]
    add(**{f"d{n}": f"Mer pengar till {subjects[n % 6]}. " + "Det är bra. " * (n // 6) for n in range(18)})
    for mode in MODES:
        whole = hits("pengar till skolan", mode=mode, limit=20)
        pages = [
            hit for offset in range(0, 20, 2) for hit in hits("pengar till skolan", mode=mode, limit=2, offset=offset)
        ]
        assert pages == whole
        assert len({hit.document_id for hit in whole}) == (6 if mode == "text" else 18)
        assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)


def test_facets_count_every_holder_of_the_words(add, database):
    add(
        a=by("Åsa Påhitt", "S", "2022-12-31", "1"),
        b=by("Åsa Påhitt", "S", "2023-02-28", "1"),
        c=by("Bo Diktad", "MP", "2023-03-01", "2") | {"text": "Pengar behöver skolan, inte tågen."},
        d={"kind": "motion", "text": "Mer till skolan."},
        e="Tågen är försenade.",
    )

    def counted(q, **options):
        return facets(database, Search(q=q, limit=1, **options))

    assert counted("skola").model_dump() == {
        "total": 4,
        "kind": {"speech": 3, "motion": 1},
        "party": {"S": 2, "MP": 1},
        "year": {"2022": 1, "2023": 2},
        "speaker": {"Åsa Påhitt": 2, "Bo Diktad": 1},
    }
    totals = {
        "skola pengar": 3,
        "skola OR tåg": 5,
        "skola -tåg": 3,
        '"tåg"': 2,
        '"behöver pengar"': 2,
        'skola -"behöver pengar"': 2,
    }
    assert {q: counted(q, mode="semantic").total for q in totals} == totals
    assert counted("skola", party=["s"], since="2023").total == 1
    assert counted("skola", party=["x"]).total == counted(" ".join(f"ord{n}" for n in range(40))).total == 0


def test_a_hidden_kind_has_no_say_in_what_a_name_means(add, database, embedder):
    motion = {"kind": "motion", "text": "Mer till skolan.", "metadata": {"speaker": "Bo Diktad"}}
    add(a=by("Bo", "S", "2023-01-01", "7"), b=by("Bo Diktad", "S", "2023-01-01", "8"), m=motion)

    def found(speaker, visible):
        return len(
            search(database, embedder, Search(q="skola", mode="text", kind=["motion"], speaker=[speaker]), visible)
        )

    assert (found("Bo", ["motion"]), found("8", ["motion"])) == (found("Bo", []), found("8", [])) == (1, 0)
    assert (found("Bo", EVERY_KIND), found("8", EVERY_KIND)) == (0, 1)
