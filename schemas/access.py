"""What a caller may see and do."""

from collections.abc import Collection
from dataclasses import dataclass

from schemas.errors import ForbiddenError
from schemas.kinds import Kind

EVERY_KIND = frozenset(Kind)


@dataclass(frozen=True)
class Grant:
    """SQL and the operator's views can show any document's words, so they are for those who see everything."""

    name: str
    kinds: frozenset[Kind] = EVERY_KIND
    reads: bool = True
    writes: bool = False
    is_public: bool = False

    @property
    def sees_everything(self) -> bool:
        return self.reads and self.kinds == EVERY_KIND and not self.is_public

    def sees(self, kind: str) -> bool:
        return self.reads and kind in self.kinds

    def narrowed(self, asked: Collection[Kind] = ()) -> list[Kind]:
        """The kinds to filter by, where none means all."""
        self.require_reading(*asked)
        return list(asked) if asked or self.kinds == EVERY_KIND else sorted(self.kinds)

    def require_reading(self, *kinds: Kind) -> None:
        if not self.reads:
            raise ForbiddenError("This needs a token with the read scope.")
        self._require_kinds(kinds)

    def require_writing(self, *kinds: Kind) -> None:
        if not self.writes:
            raise ForbiddenError("This needs a token with the write scope.")
        self._require_kinds(kinds)

    def require_everything(self) -> None:
        if not self.sees_everything:
            raise ForbiddenError("This needs a token with the read scope that is not limited by kind.")

    def _require_kinds(self, kinds: Collection[Kind]) -> None:
        if barred := sorted(set(kinds) - self.kinds):
            raise ForbiddenError(f"kind: this needs a token for {', '.join(barred)} documents.")


OWNER = Grant("owner", writes=True)
