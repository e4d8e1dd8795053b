"""A receipt for each run, in a private file under the home. One that was never ended belongs to a killed run."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ops.stack.layout import private_folder, write_private
from schemas.errors import BadInputError, SetupError
from schemas.migration import Outcome

FOLDER = "migrations"


def now() -> datetime:
    return datetime.now(UTC)


class Receipt(BaseModel):
    """`source` and `destination` hold no password. `subject` names the tables, or the store."""

    id: str = Field(default_factory=lambda: f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}")
    subject: str
    source: str
    destination: str
    where: str | None = None
    delete_source: bool = False
    expect_rows: int | None = None
    started_at: datetime = Field(default_factory=now)
    ended_at: datetime | None = None
    move_back: str | None = None
    notes: list[str] = []
    outcome: Outcome = Field(default_factory=Outcome)

    @property
    def state(self) -> Literal["done", "refused", "unfinished"]:
        return "unfinished" if not self.ended_at else "refused" if self.outcome.refused else "done"

    def total(self, count: Literal["copied", "verified", "deleted", "left"]) -> int:
        return sum(getattr(table, count) for table in self.outcome.tables)

    def resumes_deletion_of(self, earlier: "Receipt") -> bool:
        """Addresses are not compared: a server that has crashed may come back under another."""
        same_move = (earlier.subject, earlier.where) == (self.subject, self.where)
        may_have_deleted = earlier.delete_source and (not earlier.ended_at or "delete" in earlier.outcome.seconds)
        return self.delete_source and earlier.id != self.id and same_move and may_have_deleted

    def flat(self) -> dict[str, object]:
        """As `--json` gives it."""
        totals = {count: self.total(count) for count in ("copied", "verified", "deleted", "left")}
        return {"state": self.state, **totals, **self.model_dump(exclude={"outcome"}), **vars(self.outcome)}

    def write(self, home: Path) -> None:
        try:
            write_private(
                private_folder(home, FOLDER) / f"{self.id}.json", self.model_dump_json(indent=2, fallback=str)
            )
        except OSError as error:
            raise SetupError(f"The receipt cannot be written: {error}. KVARN_HOME must be yours, with room.") from error


def receipts(home: Path) -> list[Receipt]:
    """The newest first."""
    return sorted(_readable(home), key=lambda receipt: receipt.started_at, reverse=True)


def find_receipt(home: Path, id: str) -> Receipt:
    for receipt in _readable(home):
        if receipt.id == id:
            return receipt
    raise BadInputError(f"{home / FOLDER} has no readable receipt by that id. `kvarn migrate history` lists them.")


def _readable(home: Path) -> Iterator[Receipt]:
    for file in (home / FOLDER).glob("*.json"):
        with suppress(ValidationError):
            yield Receipt.model_validate_json(file.read_bytes())
