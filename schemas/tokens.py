"""A token, as it is listed: without its secret."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from schemas.access import EVERY_KIND, Grant
from schemas.kinds import Kind


class Scope(StrEnum):
    READ = "read"
    WRITE = "write"


@dataclass(frozen=True)
class Token:
    """With no `kinds`, it is not limited by kind."""

    name: str
    scopes: list[str]
    kinds: list[str]
    created_at: datetime

    @property
    def grant(self) -> Grant:
        kinds = frozenset(map(Kind, self.kinds)) or EVERY_KIND
        return Grant(self.name, kinds, reads=Scope.READ in self.scopes, writes=Scope.WRITE in self.scopes)
