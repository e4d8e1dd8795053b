"""The tables of tender packs: after an upgrade, and before the planner has seen a new pack."""

import json

from alembic import command

from jobs.tenders.amendments import recognise
from store import editions, packs, schema
from store.database import connect
from tests.events import tender

FILES = 200
PACK = """
INSERT INTO documents (id, kind, revision, content, dated, record_time, record_offset, pack, file)
SELECT '{pack}' || n, 'tender', 1, 'x', false, 1, 1, '{pack}', n FROM generate_series(1, {files}) n;
INSERT INTO listings SELECT pack, file, id, 'x', NULL, false FROM documents WHERE pack = '{pack}';
INSERT INTO papers SELECT id, pack, file, 'x', 'other', 1, '{{}}', '[]', 5, '' FROM documents WHERE pack = '{pack}';
INSERT INTO clauses SELECT id, 0, id, 1, '{{}}', NULL, NULL, 0, 1, id, 'sentence', 0, NULL, '{{}}', 'other',
                           'mandatory', 'bid', '[]', '[]', '{{wording}}' FROM documents WHERE pack = '{pack}'
"""


def most_rows(plan):
    passed_over = plan.get("Rows Removed by Join Filter", 0) + plan.get("Rows Removed by Filter", 0)
    return max([(plan["Actual Rows"] + passed_over) * plan["Actual Loops"], *map(most_rows, plan.get("Plans", ()))])


def test_new_pack_is_not_gone_through_once_for_each_of_its_files(database):
    database.execute("SET session_replication_role = replica")  # no texts are needed
    database.execute(PACK.format(pack="old", files=5 * FILES))
    editions.issue(database, "old", recognise)
    database.execute("ANALYZE")
    database.execute(PACK.format(pack="new", files=FILES))
    editions.issue(database, "new", recognise)
    for query in (packs.queries.unread, packs.queries.clauses, editions.queries.gone, editions.queries.new):
        (((explained,),),) = database.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query.sql}", {"pack": "new"})
        assert most_rows(explained["Plan"]) < 10 * FILES, query.sql


def test_tender_from_before_the_upgrade_is_unread_in_its_pack(new_database, monkeypatch):
    url, upgrade = new_database(), command.upgrade
    with connect(url) as connection, monkeypatch.context() as patch:
        connection.execute("DROP SCHEMA kvarn, api CASCADE")
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0005"))
        schema.migrate(url)
        connection.execute(
            "INSERT INTO documents (id, kind, revision, content, dated, record_time, record_offset)"
            " VALUES ('tender:bridge/terms.txt', 'tender', 1, 'x', false, 1, 1)"
        )
        connection.execute(
            "INSERT INTO revisions (document_id, revision, sha256, original) SELECT id, 1, 'x', %s FROM documents",
            [json.dumps(tender("The supplier shall paint.")).encode()],
        )
    schema.migrate(url)
    with connect(url) as connection:
        assert [unread.file for unread in packs.unread(connection, "bridge")] == ["terms.txt"]
