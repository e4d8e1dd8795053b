import json
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from schemas.kinds import Kind
from schemas.tokens import Scope
from store.tokens import create_token
from tests.events import deletion, speech, tender
from tests.eventually import eventually
from tests.serving.conftest import serving
from tests.store.test_changes import add, trim

PAGE = Path(__file__).parents[2] / "docs" / "changes.md"


def test_feed_waits_on_request_names_what_is_wrong_and_keeps_to_the_grant(serve, database, publish):
    _, token = create_token(database, "speeches", [Scope.READ], [Kind.SPEECH])
    client = serve()

    def get(path="", **query):
        return client.get(f"/v1/changes{path}", params=query)

    def ids(**query):
        return [change["document_id"] for change in get(**query).json()["changes"]]

    publish([speech(), tender("The supplier shall report every month.")])
    assert sorted(ids(cursor="")) == get("/documents").json()["document_ids"] == ["speech:1", "tender:bridge/terms.txt"]
    cursor = get(cursor="now").json()["cursor"]
    assert get(cursor=cursor).json() == get(cursor=cursor, wait=0.01).json() == {"changes": [], "cursor": cursor}
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(ids, cursor=cursor, wait=30, kind="motion")
        add(database, "speech:2")
        eventually(lambda: not database.execute("SELECT FROM outbox WHERE number IS NULL").rowcount)
        add(database, "motion:1")
        assert waiting.result() == ["motion:1"]

    for garbage in ("7", "\0", f"{cursor}\n", "9" * 30 + cursor, "٣-" + "0" * 32):
        assert [fault["loc"] for fault in get(cursor=garbage).json()["detail"]] == [["query", "cursor"]]
    assert get("/documents", after="\0").status_code == get(wait="nan").status_code == 422
    foreign = get(cursor="0-" + "0" * 32)
    assert (foreign.status_code, "another store" in foreign.text) == (410, True)

    client.headers["Authorization"] = f"Bearer {token}"
    assert ids() == ["speech:1", "speech:2"]
    assert get("/documents").json() == {"document_ids": ["speech:1"]}
    assert get(kind="tender").status_code == get("/documents", kind="tender").status_code == 403


def test_follower_who_waits_while_the_server_stops_gets_an_empty_page(database_url, database, send, embedder):
    add(database, "speech:1")
    with ThreadPoolExecutor() as threads, serving(embedder, database_url=database_url) as address:
        waiting = threads.submit(httpx.get, f"{address}/v1/changes?cursor=now&wait=30", trust_env=False, timeout=60)
        eventually(lambda: not database.execute("SELECT FROM outbox WHERE number IS NULL").rowcount)
    assert waiting.result().raise_for_status().json()["changes"] == []


def test_the_documented_frontend_mirrors_the_store_also_after_its_cursor_expired(serve, database, publish, tmp_path):
    [program] = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    address, copy = str(serve().base_url).rstrip("/"), tmp_path / "mirror.db"

    @contextmanager
    def following():
        with subprocess.Popen([sys.executable, "-S", "-c", program, address, copy], env={"no_proxy": "*"}) as process:
            try:
                yield lambda: eventually(lambda: process.poll() is not None or mirrored() == stored())
                assert process.poll() is None
            finally:
                process.kill()

    def stored():
        return dict(database.execute("SELECT id, text FROM api.documents"))

    def mirrored():
        with closing(sqlite3.connect(copy)) as db:
            rows = (
                db.execute("SELECT * FROM documents") if db.execute("PRAGMA table_info(documents)").fetchall() else ()
            )
            return {id: json.loads(document)["text"] for id, document in rows}

    def forget_all():
        database.execute("UPDATE outbox SET changed_at = '2020-01-01'")
        assert trim(database)

    publish([speech("1"), speech("2"), speech("å/b?c#%41")])
    forget_all()
    with following() as catch_up:
        catch_up()
        publish([speech("1", "Ändrad."), deletion("2"), speech("3")])
        catch_up()
    publish([deletion("3"), speech("4")])
    forget_all()
    with following() as catch_up:
        catch_up()
    assert sorted(mirrored()) == ["speech:1", "speech:4", "speech:å/b?c#%41"]
