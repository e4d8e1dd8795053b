"""What the store keeps of a migration's receipt."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel


class ReceiptSummary(BaseModel, frozen=True):
    """It holds no password, and no key or value of a row. The whole receipt is a file under the home."""

    id: str
    state: Literal["done", "refused", "unfinished"]
    subject: str
    source: str
    destination: str
    copied: int
    verified: int
    deleted: int
    left: int
    refused: str | None
    started_at: datetime
    ended_at: datetime | None
