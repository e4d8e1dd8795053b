"""Links from a page to the same page with another query string."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query, Request

from schemas.errors import BadInputError
from store.database import storable

MOST_FIELDS = 120  # each can get a link that repeats all the others

PageNumber = Annotated[int, Query(alias="page", ge=1, le=100_000)]


@dataclass(frozen=True)
class Address:
    """The fields of a query string. Any change leads back to the first page."""

    fields: list[tuple[str, str]]

    def all(self, name: str) -> list[str]:
        return [value for field, value in self.fields if field == name]

    def get(self, name: str) -> str:
        return dict(self.fields).get(name, "")

    def but(self, **changes: object) -> str:
        """A field that is set to None is left out."""
        kept = [(name, value) for name, value in self.fields if name not in {"page", *changes}]
        return _query([*kept, *((name, value) for name, value in changes.items() if value is not None)])

    def without(self, name: str, value: str) -> str:
        return _query(field for field in self.fields if field != (name, value) and field[0] != "page")


def _query(fields: Iterable[tuple[str, object]]) -> str:
    return f"?{urlencode(list(fields))}"


async def _address(request: Request) -> Address:
    """A form sends its blank fields too."""
    if len(request.query_params.multi_items()) > MOST_FIELDS:
        raise BadInputError(f"The address has more than {MOST_FIELDS} fields. Leave some out.")
    fields = ((name, storable(value.strip())) for name, value in request.query_params.multi_items())
    return Address([(name, value) for name, value in dict.fromkeys(fields) if value])


Here = Annotated[Address, Depends(_address)]
