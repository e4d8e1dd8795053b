import json

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from typer.testing import CliRunner

from ops.cli.access import app
from schemas.errors import BadInputError, NotFoundError
from schemas.settings import Settings
from store.database import connect
from store.reader import as_url, provide_reader
from store.tokens import digest, tokens_by_digest


@pytest.fixture(scope="module")
def store(new_database):
    settings = Settings(database_url=new_database())
    with connect(settings.database_url) as connection, pytest.MonkeyPatch.context() as patch:
        patch.setattr("ops.stack.lifecycle.ensure_running", lambda _: settings)
        provide_reader(connection, settings)
        yield connection


def kvarn(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_token_is_shown_once_kept_as_a_digest_and_revoked_by_name(store):
    secret = kvarn("token", "create", "Åsa", "--kind", "Speech").strip()
    grant = tokens_by_digest(store)[digest(secret)].grant
    assert (grant.name, grant.kinds, grant.reads, grant.writes) == ("Åsa", {"speech"}, True, False)
    listed = kvarn("token", "list", "--json")
    assert [token["name"] for token in json.loads(listed)] == ["Åsa"]
    assert secret[-20:] not in listed + store.execute("SELECT tokens::text FROM tokens").fetchone()[0]
    for name in ("Åsa", "owner", "", "two\nlines"):
        with pytest.raises(BadInputError, match="name"):
            kvarn("token", "create", name)
    kvarn("token", "revoke", "Åsa")
    with pytest.raises(NotFoundError):
        kvarn("token", "revoke", "Åsa")


def test_printed_url_reads_the_views_and_no_tokens(store):
    with psycopg.connect(kvarn("sql-url").strip(), autocommit=True) as agent:
        assert agent.execute("SELECT count(*) FROM api.documents").fetchone() == (0,)
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            agent.execute("TABLE kvarn.tokens")


@pytest.mark.parametrize("host", ["db.example.org", "/run/my sockets", "::1"])
def test_url_says_the_same_as_the_connection_string(host):
    conninfo = f"host='{host}' port=5 user=a password='p@/ ?' dbname='my db' sslmode=require"
    assert conninfo_to_dict(as_url(conninfo)) == conninfo_to_dict(conninfo)
