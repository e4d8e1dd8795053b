"""The receipts of migrations, for those who cannot read the home."""

from collections.abc import Iterable

from psycopg.types.json import Jsonb

from schemas.receipts import ReceiptSummary
from store.database import Connection, named_sql, storable

queries = named_sql("receipts")


def record_receipts(connection: Connection, receipts: Iterable[ReceiptSummary]) -> None:
    """One that had not ended is replaced."""
    queries.record(connection, summaries=Jsonb(list(map(_plain, receipts))))


def recent_receipts(connection: Connection, limit: int) -> list[ReceiptSummary]:
    """The newest first."""
    return [ReceiptSummary(**summary) for (summary,) in queries.recent(connection, limit=limit)]


def _plain(receipt: ReceiptSummary) -> dict[str, object]:
    fields = receipt.model_dump(mode="json")
    return {name: storable(value) if isinstance(value, str) else value for name, value in fields.items()}
