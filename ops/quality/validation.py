"""Has Great Expectations judge the rows of a query. They stay in the database, but for a few examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import StaticPool
from sqlalchemy.exc import SQLAlchemyError

from schemas.errors import BadInputError
from store.database import Connection

EXAMPLES = 5
NO_ADDRESS = "postgresql+psycopg://unused@unused.invalid/"  # one is required, though the connection is given


@dataclass(frozen=True)
class Expected:
    """An expectation, as Great Expectations writes one."""

    type: str
    kwargs: dict[str, Any] = field(default_factory=dict)
    description: str | None = None


@dataclass(frozen=True)
class Outcome:
    """`error` says why the expectation could not be judged. `key` is the column that names the examples."""

    success: bool
    error: str | None = None
    key: str | None = None
    found: dict[str, Any] = field(default_factory=dict)

    def where(self, measure: str | None = None) -> str:
        """Erasing a document finds its id by these quotation marks. Values are left out, as they may be its text."""
        count, observed = self.found.get("unexpected_count"), self.found.get("observed_value")
        examples = [
            f"“{row[self.key]}”" + (f" (by {row[measure]:,.0f})" if measure else "")
            for row in self.found.get("partial_unexpected_index_list") or []
        ]
        if examples and count:
            return ", ".join(examples) + (f" and {count - len(examples):,} more" if count > len(examples) else "")
        if count:
            return f"{count:,} of {self.found['element_count']:,} rows"
        return f"the observed value is {observed:,}" if isinstance(observed, int | float) else "the values differ"


def validate(connection: Connection, query: str, suite: Sequence[Expected], key: str | None) -> list[Outcome]:
    """One outcome for each expectation. `key` is the column that examples are named by."""
    from ops.expectations import gx, new_context  # late, so that the surveys run during the import

    detail = {"result_format": "SUMMARY", "partial_unexpected_count": EXAMPLES}
    detail |= {"unexpected_index_column_names": [key], "return_unexpected_index_query": False} if key else {}
    engine = {"creator": lambda: connection, "poolclass": StaticPool, "use_native_hstore": False}
    with new_context() as context:
        try:
            source = context.data_sources.add_postgres("store", connection_string=NO_ADDRESS, kwargs=engine)
            batch = source.add_query_asset("rows", query).add_batch_definition_whole_table("all").get_batch()
            return [_outcome(batch.validate(_expectation(one), result_format=detail), key) for one in suite]
        except (gx.exceptions.GreatExpectationsError, SQLAlchemyError, OSError, TypeError, ValueError) as error:
            raise BadInputError(" ".join(str(error).split())) from error


def _expectation(expected: Expected) -> Any:
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    return ExpectationConfiguration(expected.type, dict(expected.kwargs)).to_domain_obj()


def _outcome(result: Any, key: str | None) -> Outcome:
    """An SQL error comes back as a result, either by itself or under each metric that it stopped."""
    info = result.exception_info or {}
    errors = [one["exception_message"] for one in ([info] if "raised_exception" in info else info.values())]
    error = next((message.strip().splitlines()[0] for message in errors if message), None)
    return Outcome(bool(result.success) and not error, error, key, result.result or {})
