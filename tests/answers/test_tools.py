"""The research tools on one store. All speakers, news and tenders are invented."""

import re

import pytest

import tests.conftest as for_one_test
from answers import tools
from answers.resources import Resources
from schemas.access import OWNER, Grant
from schemas.errors import BadInputError, ForbiddenError, NotFoundError
from schemas.kinds import Kind
from schemas.settings import Settings
from store.pool import Pool
from store.reader import provide_reader
from tests.events import speech, tender

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)
send = pytest.fixture(scope="module")(for_one_test.send.__wrapped__)
publish = pytest.fixture(scope="module")(for_one_test.publish.__wrapped__)

BOUND = 25_000
RAILS = "Fru talman! Järnvägen i norr behöver mer underhåll 🚂."
LONG = "Vi talar om bron igen och igen. " * 400
INSURED = "The supplier shall hold insurance of 5 million dollars."
TERMS = [INSURED, *(f"The supplier shall paint pillar {n} red." for n in range(24))]
SHIP = {"title": "Ship hits the Almö bridge", "text": "A cargo ship hit the Almö bridge, which is closed to traffic."}
NO_TENDERS = Grant("hosted", frozenset(Kind) - {Kind.TENDER})


def turn(position, text):
    metadata = {"debate_id": "bridges", "position": position, "speaker": "Ada Påhitt", "party": "S"}
    return speech(f"turn-{position}", text, title="Broar", metadata=metadata)


def article(number):
    about = {"url": f"https://news{number}.example/ship", "published_at": "2024-06-15T10:00:00Z"}
    return {"kind": "article", "source_id": str(number), "language": "en"} | SHIP | about


@pytest.fixture(scope="module")
def call(database_url, database, publish, embedder):
    """Every result that a test gets is within the bound."""
    about = {"published_at": "2022-03-16T09:00:00+01:00", "url": "https://example.org/rails", "title": "Tåg"}
    publish([
        speech("rails", RAILS, metadata={"speaker": "Bo Påhitt", "party": "C"}, **about),
        speech("odd, id#1-2", "Ett udda namn."),
        speech("huge", "Ett kort inlägg om färjor."),
        *(turn(position, LONG if position == 0 else f"Inlägg {position} om bron.") for position in range(35)),
        *map(article, range(3)),
        tender("\n\n".join(TERMS), pack="Bridge"),
    ])  # fmt: skip
    huge = "UPDATE texts SET title = repeat('\"', 1000000), url = 'https://' || repeat('x', 100000)"
    database.execute(f"{huge} WHERE document_id = 'speech:huge'")
    settings = Settings(database_url=database_url)
    provide_reader(database, settings)
    with Pool(database_url) as pool:

        def call(name, grant=OWNER, /, **arguments):
            result = tools.call(Resources(settings, pool, embedder), grant, name, arguments)
            assert len(result.for_model()) < BOUND
            return result

        yield call


def every_page(call, name, **arguments):
    pages = [call(name, **arguments)]
    while offset := pages[-1].next_offset:
        pages.append(call(name, **arguments, offset=offset))
    assert len(pages) > 1
    return [source for page in pages for source in page.sources()]


def test_a_hits_id_gives_the_exact_words_with_who_said_them_and_where(call):
    (hit,) = call("text_search", query="järnväg").hits
    assert call("semantic_search", query="railway maintenance").hits[0] == hit
    found = call("look_up_source", id=f"[{hit.id}]").source
    assert (found.document_id, found.text, found.title) == ("speech:rails", RAILS, "Tåg")
    assert (found.speaker, found.date, found.url) == ("Bo Påhitt", "2022-03-16", "https://example.org/rails")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("text_search", {"query": "bron", "limit": 3}),
        ("fetch_debate", {"id": "bridges", "limit": 2}),
        ("fetch_documents", {"ids": ["speech:turn-0", "speech:odd, id#1-2"]}),
        ("look_up_source", {"id": "speech:turn-0#1000-1031"}),
        ("requirements", {"pack": "Bridge", "limit": 3}),
        ("stories", {"since": "2024"}),
    ],
)
def test_every_source_that_a_result_shows_is_listed_and_can_be_looked_up(call, name, arguments):
    result = call(name, **arguments)
    assert len(result.sources()) == result.for_model().count('"document_id":') > 1
    for source in result.sources():
        assert call("look_up_source", id=source.id).source.text == source.text


def test_an_id_never_gives_other_words_after_an_edit(call, publish):
    publish([speech("edited", "Vi säger ja till tunneln.")])
    (before,) = call("fetch_documents", ids="speech:edited").documents
    publish([speech("edited", "Vi säger nej till tunneln.")])
    for id in (before.id, "speech:edited#5-9999"):
        with pytest.raises(NotFoundError, match="has been edited"):
            call("look_up_source", id=id)


def test_parts_add_up_to_the_whole(call):
    assert "".join(part.text for part in every_page(call, "fetch_documents", ids=["speech:turn-0"])) == LONG.strip()
    turns = [f"speech:turn-{position}" for position in range(35)]
    assert [part.document_id for part in every_page(call, "fetch_debate", id="bridges", limit=10**9)] == turns
    assert sorted(hit.document_id for hit in every_page(call, "text_search", query="bron", limit=-1)) == sorted(turns)
    assert [requirement.text for requirement in every_page(call, "requirements", pack="bridge")] == TERMS
    (story,) = call("stories", since="2024-06").stories
    assert f"story_id={story.story_id}" in story.rest
    assert len(every_page(call, "stories", story_id=story.story_id, limit=2)) == 3


def test_what_is_left_out_is_told(call):
    debate = call("fetch_debate", id="speech:turn-33")
    assert "is at offset=33" in debate.note
    assert f"offset={len(debate.speeches[0].text)}" in debate.speeches[0].rest
    assert debate.speeches[0].summary_not_citable
    fetched = call("fetch_documents", ids=["speech:none", *(f"speech:turn-{n}" for n in range(12))])
    assert len(fetched.documents) == 9
    assert re.search("No document has the id speech:none.*the last 3 of the ids", fetched.note)
    assert "since=2024-06-1" in call("stories").note
    (huge,) = call("text_search", query="färjor").hits
    assert huge.title.endswith("…")
    assert huge.url is None


def test_sql_is_bounded_in_rows_cells_and_columns_and_gives_no_sources(call):
    many = call("sql", query="SELECT id AS document_id, repeat(chr(1), 900) FROM api.documents", limit=10**9)
    assert f"first {len(many.rows)} rows" in many.note
    assert many.sources() == []
    wide = call("sql", query="SELECT " + ", ".join(["repeat(chr(1), 5000)"] * 40))
    assert "are cut at" in wide.note
    fenced = call("sql", sql="```sql\nSELECT 1.5 AS n, ARRAY['å'] AS list, NULL AS none\n```")
    assert fenced.for_model() == r'{"rows":[{"n":1.5,"list":"[\"å\"]","none":null}]}'


def test_the_sql_tool_describes_the_views_as_they_are(call, database):
    described = re.findall(r"^api\.(\w+)\((.*?)\)", tools.tools_for(OWNER)["sql"].description, re.MULTILINE)
    assert len(described) == 9
    for view, columns in described:
        assert [c.name for c in database.execute(f"SELECT * FROM api.{view} LIMIT 0").description] == columns.split(
            ", "
        )
    example = re.search("^Example: (.*)", tools.tools_for(OWNER)["sql"].description, re.MULTILINE)[1]
    assert call("sql", query=example.replace("kärnkraft", "järnväg")).rows == [{"party": "C", "count": 1}]


def test_requirements_are_filtered_and_say_when_a_file_is_unread(call, send):
    assert call("requirements").packs == ["Bridge"]
    for filters in ({"category": "Insurance"}, {"query": "MILLION insur", "strength": "Mandatory", "file": "terms"}):
        found = call("requirements", pack="Bridge", **filters)
        assert ([r.text for r in found.requirements], found.unread) == ([INSURED], None)
    for filters in ({"strength": "optional"}, {"file": "price"}, {"query": "%"}):
        assert call("requirements", pack="Bridge", **filters).total == 0
    send(tender("The supplier shall wait.", "late.txt", "Bridge"))
    assert "late.txt: it is still being read" in call("requirements", pack="Bridge").unread


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "fru", "party": "C", "kind": "Speeches, motion", "limit": "5", "speaker": None, "until": ""},
        {"q": ["fru"], "party": '["C"]', "kind": ["all"], "since": 2022, "offset": "null", "limit": 5.0},
    ],
)
def test_arguments_are_read_as_models_send_them(call, arguments):
    assert [hit.document_id for hit in call("text_search", **arguments).hits] == ["speech:rails"]


def test_ids_in_one_string_are_told_apart(call):
    found = call("fetch_documents", document_ids="speech:odd, id#1-2, speech:rails").documents
    assert [document.document_id for document in found] == ["speech:odd, id#1-2", "speech:rails"]


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("search", {}, "Your tools are: text_search, semantic_search"),
        ("text_search", {"query": "bron", "year": 2022}, "year: .* takes: query, kind"),
        ("text_search", {"query": "bron", "since": "last week"}, "since: write a date as 2023"),
        ("text_search", {"query": "bron", "kind": "letter"}, "kind.0: .*'speech'"),
        ("fetch_debate", {"id": "bridges", "offset": 10**30}, "offset: "),
        ("fetch_documents", {"ids": "rails"}, "Did you mean speech:rails"),
        ("fetch_documents", {"ids": "speech:rails", "offset": 999}, "offset: speech:rails has only"),
        ("look_up_source", {"id": "\0\ud800" + "x" * 9000}, "No document"),
        ("requirements", {"pack": "Brid"}, "with no pack to list them"),
        ("requirements", {"pack": "Bridge", "category": "colour"}, "Its categories are: .*insurance"),
        ("sql", {"query": "SELECT repeat('x', 5000000)"}, r"left\(text, 500\)"),
        ("sql", {"query": "SELECT " + ", ".join(["1"] * 41)}, "at most 40"),
        ("sql", {"query": "DELETE FROM api.speeches"}, "one SELECT"),
        ("stories", {"since": "soon"}, "^since: "),
    ],
)
def test_an_error_is_short_and_says_how_to_correct_the_call(call, name, arguments, advice):
    with pytest.raises(BadInputError, match=advice) as refusal:
        call(name, **arguments)
    assert len(str(refusal.value).encode()) < 2000


def test_a_limited_grant_reaches_no_tender_by_any_tool(call):
    (clause,) = call("text_search", query="insurance").hits
    assert call("text_search", NO_TENDERS, query="insurance").hits == []
    assert "tender:" not in call("semantic_search", NO_TENDERS, query=INSURED).for_model()
    assert "insurance" not in call("fetch_documents", NO_TENDERS, ids=[clause.id, "speech:rails"]).for_model()
    for name, arguments in [("look_up_source", {"id": clause.id}), ("text_search", {"query": "a", "kind": "tender"})]:
        with pytest.raises(ForbiddenError):
            call(name, NO_TENDERS, **arguments)
    for name in ("sql", "requirements"):
        with pytest.raises(NotFoundError, match="no tool called"):
            call(name, NO_TENDERS, query="SELECT 1")


def test_a_grant_is_offered_only_the_tools_that_it_may_use(call):
    for_any_kind = {"text_search", "semantic_search", "fetch_documents", "look_up_source"}
    assert set(tools.tools_for(Grant("news", frozenset({Kind.ARTICLE})))) == for_any_kind | {"stories"}
    public = Grant("public", is_public=True)
    assert set(tools.tools_for(OWNER)) - set(tools.tools_for(public)) == {"sql"}
    assert tools.tools_for(Grant("sender", reads=False)) == tools.tools_for(Grant("none", frozenset())) == {}
    with pytest.raises(BadInputError, match="without a token"):
        call("text_search", public, query="bron " * 100)


def test_only_the_operator_learns_why_a_document_is_missing(call, database, send):
    send(speech("broken"))
    database.execute("UPDATE work SET state = 'failed', reason = 'too odd' WHERE document_id = 'speech:broken'")
    for grant in (OWNER, NO_TENDERS):
        note = call("fetch_documents", grant, ids=["speech:rails", "speech:broken"]).note
        with pytest.raises(NotFoundError) as refusal:
            call("look_up_source", grant, id="speech:broken#0-5")
        assert ("too odd" in note) == ("too odd" in str(refusal.value)) == (grant is OWNER)
