"""An operator's SQL, in which `:name` stands for a parameter."""

import re
from collections.abc import Mapping

TOKEN = re.compile(
    r"""
      --[^\n]* | /\*.*?\*/
    | \b[Ee]'(?:[^'\\]|\\.|'')*+' | '[^']*' | "[^"]*" | (?P<tag>\$\w*\$).*?(?P=tag)
    | (?<![:\w]):(?P<name>[^\W\d]\w*)
    """,
    re.VERBOSE | re.DOTALL,
)


def placeholders(sql: str) -> list[str]:
    """Each name once. Comments, quoted text and casts hold none."""
    return list(dict.fromkeys(token["name"] for token in TOKEN.finditer(sql) if token["name"]))


def numbered(sql: str, types: Mapping[str, str]) -> str:
    """As Postgres binds them, in the order of `placeholders`. The cast gives a NULL its type."""
    bound = {name: f"(${number}::{types[name]})" for number, name in enumerate(placeholders(sql), 1)}
    return TOKEN.sub(lambda token: bound.get(token["name"], token[0]), sql)
