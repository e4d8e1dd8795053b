import uuid

from alembic import command

from ops.quality.suites import SUITES
from schemas.ledger import SUMMARISE, Place, Record
from schemas.nightly import Nightly
from schemas.results import Summary
from schemas.settings import Settings
from store import ledger, schema, written
from store.arrivals import accept
from store.checks import latest_results
from store.erasure import erase
from store.failures import discard_rejections, retry
from store.positions import move_position
from store.retention import apply_retention
from streams.sources.packs import store_pack
from tests.events import deletion, speech, tender

TEXT = "Fru talman! Vi måste bygga fler broar över älven i år.\n\nRegeringen bör därför öka anslaget till järnvägen."
TERMS = "Leverantören ska måla bron.\n\nAnbudet ska vara på svenska."
OWN = "document_id = %(id)s"
SCALED = "(SELECT array_agg({} * x) FROM unnest(embedding::real[]) AS x)::halfvec"
FIRST = "(document_id, digest) = (SELECT document_id, digest FROM passages WHERE document_id = %(id)s LIMIT 1)"
DATED = f"WITH s AS (UPDATE speeches SET spoken_on = '{{0}}' WHERE {OWN}) "
DATED += f"UPDATE texts SET published_at = '{{0}}', published_on = '{{0}}' WHERE {OWN}"

# The check that must notice, the kind of document, and what is done to one of that kind.
DAMAGE = [
    ("documents.published", "speech", f"DELETE FROM texts WHERE {OWN}"),
    ("documents.published", "speech", "UPDATE documents SET content = NULL WHERE id = %(id)s"),
    ("originals.revisions", "speech", f"DELETE FROM revisions WHERE {OWN}"),
    ("originals.hashes", "speech", f"UPDATE revisions SET original = original || ' ' WHERE {OWN}"),
    ("originals.files", "tender", f"UPDATE papers SET sha256 = 'lost' WHERE {OWN}"),
    ("documents.summaries", "speech", f"DELETE FROM summaries WHERE {OWN}"),
    ("documents.summaries", "speech", f"DELETE FROM summaries WHERE {OWN} AND method <> 'builtin'"),
    ("documents.indexed", "speech", f"DELETE FROM terms WHERE {OWN}"),
    ("documents.indexed", "speech", f"DELETE FROM labels WHERE {OWN} AND field = 'party'"),
    ("documents.speeches", "speech", f"DELETE FROM speeches WHERE {OWN}"),
    ("documents.stories", "article", f"DELETE FROM story_articles WHERE {OWN}"),
    ("documents.stories", "article", f"DELETE FROM sketches WHERE {OWN}"),
    ("documents.stories", "article", f"DELETE FROM keywords WHERE {OWN}"),
    ("documents.dates", "speech", f"UPDATE texts SET published_at = '2001-01-01' WHERE {OWN}"),
    *(
        ("documents.dates", "speech", DATED.format(day))
        for day in ("2999-01-01", "1970-01-01", "1850-05-05", "infinity")
    ),
    ("vectors.missing", "speech", f"DELETE FROM vectors WHERE {FIRST}"),
    ("vectors.missing", "speech", f"UPDATE vectors SET current = false WHERE {FIRST}"),
    ("vectors.length", "speech", f"UPDATE vectors SET embedding = {SCALED.format(0)} WHERE {FIRST}"),
    ("vectors.length", "speech", f"UPDATE vectors SET embedding = {SCALED.format(1.02)} WHERE {FIRST}"),
    ("texts.empty", "speech", f"UPDATE texts SET text = ' ' WHERE {OWN}"),
    ("texts.empty", "speech", f"UPDATE summaries SET summary = '' WHERE {OWN} AND method <> 'builtin'"),
    ("texts.garbled", "speech", f"UPDATE texts SET text = convert_from(textsend(text), 'LATIN1') WHERE {OWN}"),
    ("texts.garbled", "speech", f"UPDATE texts SET text = translate(text, 'åä', '\ufffd\ufffd') WHERE {OWN}"),
    ("texts.garbled", "speech", f"UPDATE texts SET title = 'JÃ¤rnvÃ¤gen' WHERE {OWN}"),
    ("texts.passages", "speech", f"UPDATE texts SET text = text || '!' WHERE {OWN}"),
    ("texts.passages", "speech", f"UPDATE passages SET start_offset = 1, end_offset = end_offset + 1 WHERE {FIRST}"),
    ("texts.passages", "speech", f"UPDATE passages SET text = upper(text) WHERE {FIRST}"),
    ("texts.passages", "speech", f"WITH v AS (DELETE FROM vectors WHERE {FIRST}) DELETE FROM passages WHERE {FIRST}"),
    ("citations.arguments", "speech", f"UPDATE summaries SET arguments[0]['start_offset'] = '2' WHERE {OWN}"),
    ("citations.arguments", "speech", f"""UPDATE summaries SET arguments[0]['text'] = '"Nej."' WHERE {OWN}"""),
    ("citations.sentences", "speech", f"UPDATE summaries SET sentences[0][0] = '3' WHERE {OWN} AND sentences <> '[]'"),
    ("citations.sentences", "speech", f"UPDATE summaries SET summary = 'Nej.' WHERE {OWN} AND method = 'builtin'"),
    ("citations.requirements", "tender", f"UPDATE clauses SET end_offset = end_offset - 1 WHERE {OWN}"),
    ("citations.requirements", "tender", f"UPDATE clauses SET text = replace(text, 'ska', 'kan') WHERE {OWN}"),
    ("citations.requirements", "tender", f"DELETE FROM clauses WHERE {OWN} AND position = 1"),
    ("citations.requirements", "tender", f"DELETE FROM papers WHERE {OWN}"),
]


def event(kind, number):
    if kind == "tender":
        return tender(TERMS, str(number))
    about = {"published_at": "2024-03-01T00:30:00+14:00", "metadata": {"speaker": "Alva Exempel", "party": "S"}}
    return speech(str(number), f"{TEXT} Det sade Alva Exempel i Umeå.", kind=kind, title="Broar i Umeå", **about)


def write_summaries(database):
    batch = ledger.lease(database, SUMMARISE, uuid.uuid4(), ledger.Appetite())
    summary = Summary("Fler broar.", [], [], [], "any", "recipe")
    casting = Settings(llm_model="any").casting("summariser")
    written.publish_written(database, [(work, summary) for work in batch], casting, "recipe")


def open_alerts(database):
    return dict(database.execute("SELECT check_name, message FROM api.alerts WHERE resolved_at IS NULL"))


def test_damage_to_a_single_document_is_caught_and_named(database, publish, failures, monkeypatch):
    monkeypatch.setattr("ops.quality.validation.EXAMPLES", len(DAMAGE))
    events = [event(kind, number) for number, (_, kind, _) in enumerate(DAMAGE)]
    publish(
        [*events, event("speech", "whole"), event("article", "whole"), event("tender", "whole")], model_follows=True
    )
    write_summaries(database)
    ids = [f"{event['kind']}:{event['source_id']}" for event in events]
    for id, (_, _, statement) in zip(ids, DAMAGE, strict=True):
        assert database.execute(statement, {"id": id}).rowcount, statement
    found = failures()
    assert [harm for id, harm in zip(ids, DAMAGE, strict=True) if f"“{id}”" not in found.get(harm[0], "")] == []
    assert "whole" not in str(found)
    assert open_alerts(database) == found
    of_documents = ("originals", "documents", "vectors", "texts", "citations")
    assert {name for name, _, _ in DAMAGE} == {check.name for suite in of_documents for check in SUITES[suite]}


def test_a_new_store_and_one_in_everyday_use_raise_nothing(database, send, publish, samples, failures, tmp_path):
    assert failures() == {}
    (tmp_path / "terms.txt").write_text(TERMS, "utf-8")
    pack = [item.event.to_bytes() for item in store_pack(database, "bridge", [tmp_path / "terms.txt"], False, print)]
    odd = [
        speech("old", published_at="1867-01-19"),
        speech("cut", "En text som klipptes av mitt i ett teck\ufffd"),
        speech("twice", "Samma stycke om broar och vägar.\n\nSamma stycke om broar och vägar.\u3000🌉 ”På”…"),
        speech("blank", "\u200b\xad"),
        speech("1", "…", kind="article", title="Bara en rubrik"),
    ]
    publish([*samples[:2], *samples[-2:], *pack, *odd, *map(speech, "2345")], model_follows=True)
    write_summaries(database)
    database.execute(
        "INSERT INTO missteps (document_id, role, model, kind, detail) SELECT id, id, '', '', '' FROM documents"
    )
    assert failures("tables") == {}
    publish([speech("2", TEXT), deletion("3"), deletion("never")])
    send(b"broken", speech("4", TEXT), speech("waiting"), speech("2", source="another"))
    retry(database)
    erase(database, ["speech:5"])
    discard_rejections(database)
    database.execute("UPDATE outbox SET changed_at = '2020-01-01' WHERE id < 9")
    database.execute("UPDATE missteps SET occurred_at = '2020-01-01' WHERE id < 9")
    assert apply_retention(database, Nightly())["outbox"]
    assert failures() == {}
    erase(database, ["tender:bridge/"])
    assert failures("tables", "ledger") == {}


def test_a_loss_before_the_first_check_stays_until_it_is_accepted(database, publish, failures):
    publish(map(speech, "123"))
    database.execute("DELETE FROM documents WHERE id = 'speech:1'")
    assert "“documents” (by 1)" in failures("tables")["tables.shrunk"]
    database.execute("TRUNCATE outbox")
    assert "“outbox” (by 3)" in failures("tables")["tables.shrunk"]
    publish(map(speech, "4567"))
    assert "“documents” (by 1), “outbox” (by 3)" in failures("tables")["tables.shrunk"]
    assert failures("tables", accept=["tables.shrunk"]) == failures("tables") == open_alerts(database) == {}
    database.execute("TRUNCATE documents CASCADE")
    assert "“documents” (by 7)" in failures("tables")["tables.shrunk"]


def test_an_upgraded_store_starts_from_what_it_holds(database, database_url, failures, monkeypatch):
    database.execute("DROP SCHEMA kvarn, api CASCADE")
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _, upgrade=command.upgrade: upgrade(config, "0012"))
        schema.migrate(database_url)
    database.execute("INSERT INTO documents VALUES ('speech:1', 'speech', NULL, 1, NULL, NULL, false, 1, 1)")
    database.execute("INSERT INTO positions VALUES ('topic', 0, 70)")
    schema.migrate(database_url)
    move_position(database, ("topic", 0), 70, 71)
    database.execute("DELETE FROM documents")
    assert set(failures("ledger", "tables")) == {"tables.shrunk"}


def test_lost_work_and_changed_counts_are_caught(database, send, failures):
    move_position(database, ("topic", 0), None, 5, 3)
    move_position(database, ("topic", 1), None, 1, 1)
    accept(database, [Record("", None, b"%d" % n, Place(1, n)) for n in range(4)])
    assert failures("ledger", "tables") == {}
    send(speech())
    database.execute("DELETE FROM work")
    assert set(failures("ledger", "documents")) == {"ledger.events", "documents.published"}
    database.execute("UPDATE tallies SET accepted = 0, done = -4; UPDATE positions SET next_offset = 9")
    database.execute("DELETE FROM positions WHERE partition = 1")
    assert set(failures("ledger", "tables")) == {"ledger.offsets", "ledger.records", "tables.shrunk"}


def test_an_odd_source_can_be_accepted_and_erasing_leaves_no_id(database, publish, failures):
    publish([speech(name, "JÃ¤rnvÃ¤gen behÃ¶ver mer underhÃ¥ll.") for name in ("kept", "secret")])
    assert failures("texts", accept=["texts.garbled"]) == {}
    publish([speech("secret", "BroarnÃ¤ behÃ¶ver mÃ¥las.")])
    assert "encoding: “speech:secret”. " in failures("texts")["texts.garbled"]
    erase(database, ["speech:secret", "speech:kept"])
    assert "secret" not in str([latest_results(database), open_alerts(database)])
    assert database.execute("SELECT * FROM accepted_findings").fetchall() == []


def test_a_check_that_cannot_run_fails_and_resolves_nothing(database, publish, failures):
    publish([speech()])
    database.execute("DELETE FROM vectors")
    assert set(failures("vectors")) == {"vectors.missing"}
    database.execute("ALTER VIEW vectors RENAME TO gone; DROP VIEW api.keywords")
    found = failures("vectors", "views")
    assert 'relation "vectors" does not exist' in found["vectors"]
    assert "“api.keywords”" in found["views.missing"]
    assert set(open_alerts(database)) == {"vectors", "vectors.missing", "views.missing"}
    database.execute("ALTER VIEW gone RENAME TO vectors")
    erase(database, ["speech:1"])
    assert failures("vectors") == open_alerts(database) == {}
    database.execute("DROP TABLE check_results CASCADE")
    assert set(failures("vectors")) == {"results"}


def test_rates_are_held_against_each_roles_own_history(database, send, failures):
    send(*(speech(str(n)) for n in range(300)))

    def log(role, documents, every, kind, hours):
        rows = "FROM generate_series(0, %(documents)s - 1) AS n"
        values = "'speech:' || n, %(role)s, 'any', now() - %(hours)s * interval '1 hour' + n * interval '1 second'"
        given = {"role": role, "documents": documents, "every": every, "kind": kind, "hours": hours}
        calls = "model_calls (document_id, role, model, called_at, format, recipe, outcome, seconds)"
        database.execute(f"INSERT INTO {calls} SELECT {values}, '', '', '', 1 {rows}", given)
        missteps = "missteps (document_id, role, model, occurred_at, kind, detail)"
        database.execute(f"INSERT INTO {missteps} SELECT {values}, %(kind)s, '' {rows} WHERE n %% %(every)s = 0", given)

    for role, usual in (("steady", 3), ("jumping", 50)):
        log(role, 300, usual, "malformed", 72)
        log(role, 100, 3, "malformed", 1)
    log("mended", 100, 1, "fallback", 72)
    log("mended", 100, 50, "fallback", 1)
    log("hopeless", 8, 1, "fallback", 1)
    log("new", 30, 4, "fallback", 1)
    found = failures("rates")
    assert {name: message.split("“")[1].split("”")[0] for name, message in found.items()} == {
        "rates.missteps": "jumping, 34 in 100 over its latest 100 documents, usually 2",
        "rates.fallbacks": "hopeless, 100 in 100 over its latest 8 documents",
    }
    assert str(found).count("“") == 2
