"""Surveys measure the store for `kvarn check`. Each fills the temporary table `survey` of its own connection."""

from collections.abc import Mapping

from psycopg import sql

from store.database import Connection, named_sql

surveys, queries = named_sql("surveys"), named_sql("checks")

MEASURES = "SELECT * FROM pg_temp.survey"


def survey(connection: Connection, name: str, parameters: Mapping[str, object]) -> None:
    queries.make_room(connection)
    connection.execute(f"CREATE TEMPORARY TABLE survey AS {getattr(surveys, name).sql}", parameters)


def accept_findings(connection: Connection, check_name: str, measure: str, most: float) -> None:
    connection.execute(_of(measure, queries.accept.sql), {"check_name": check_name, "most": most})


def excuse_accepted(connection: Connection, check_name: str, measure: str) -> None:
    if queries.has_accepted(connection, check_name=check_name):
        connection.execute(_of(measure, queries.excuse.sql), {"check_name": check_name})


def _of(measure: str, statement: str) -> sql.Composed:
    return sql.SQL(statement).format(measure=sql.Identifier(measure))
