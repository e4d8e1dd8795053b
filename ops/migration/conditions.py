"""The check on `--where`, whose text goes into statements between parentheses."""

from typing import Any

import psycopg

from ops.migration.catalog import quoted
from ops.migration.sessions import cause
from schemas.errors import BadInputError
from schemas.migration import TableName
from store.database import Connection


def check_condition(source: Connection, table: TableName, where: str) -> None:
    """Has Postgres parse the condition, and runs nothing.

    Text that closes a parenthesis it did not open, or ends in a comment, cannot parse both between parentheses and
    between brackets. Postgres inlines a CTE unless it calls a volatile function, which is the kind that can write.
    """
    name = quoted(table)
    try:
        _explain(source, f"SELECT ARRAY[{where}] FROM {name}")
        plan = _explain(source, f"WITH chosen AS (SELECT FROM {name} WHERE ({where})) SELECT FROM chosen")
    except (psycopg.ProgrammingError, psycopg.DataError, psycopg.NotSupportedError) as error:
        raise BadInputError(
            f"--where is not one condition on {table}: {cause(error)}. Give what would follow WHERE, such as id < 1000."
        ) from error
    if plan["Node Type"] == "CTE Scan" and plan["CTE Name"] == "chosen":
        raise BadInputError(
            "--where calls a volatile function, which may write or choose other rows each time. Use a fixed value."
        )


def _explain(source: Connection, query: str) -> Any:
    """Asking for binary results uses the protocol that takes only one statement."""
    return source.execute(f"EXPLAIN (FORMAT json) {query}", binary=True).fetchall()[0][0][0]["Plan"]
