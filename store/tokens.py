"""Tokens for the HTTP service. Only the digest of a secret is kept."""

import hashlib
import secrets
from collections.abc import Collection

from schemas.access import OWNER
from schemas.errors import BadInputError, NotFoundError
from schemas.kinds import Kind
from schemas.tokens import Scope, Token
from store.database import Connection, named_sql, storable
from store.people import erase_realms

queries = named_sql("tokens")

LONGEST_NAME = 60


def create_token(
    connection: Connection, name: str, scopes: Collection[Scope], kinds: Collection[Kind] = ()
) -> tuple[Token, str]:
    """Returns the secret too, which cannot be had again."""
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()) or name == OWNER.name:
        raise BadInputError(f"A token's name is one line of 1 to {LONGEST_NAME} characters, and not {OWNER.name}.")
    secret = f"kvarn_{secrets.token_hex(32)}"
    row = queries.create(
        connection,
        name=name,
        digest=digest(secret),
        scopes=sorted({*map(str, scopes)}),
        kinds=sorted({*map(str, kinds)}),
    )
    if not row:
        raise BadInputError(f"There is already a token named {name}. Choose another name, or revoke that one first.")
    return Token(*row), secret


def tokens_by_digest(connection: Connection) -> dict[bytes, Token]:
    return {row[0]: Token(*row[1:]) for row in queries.tokens(connection)}


def revoke_token(connection: Connection, name: str) -> None:
    """Its people and chats go with it, or the next token of that name would inherit them."""
    with connection.transaction():
        if not queries.revoke(connection, name=storable(name)):
            raise NotFoundError(f"No token is named {storable(name)}. `kvarn token list` shows the names.")
        erase_realms(connection, name)


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
