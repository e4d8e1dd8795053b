"""Which columns of a model's query come from the data, and which the query may have made up.

A column is trusted only if all that produces it is known to be harmless. Conditions produce nothing, so the literals
of WHERE, ON, HAVING, FILTER, WHEN and ORDER BY do not count against it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from itertools import permutations

from answers.guards.figures.periods import Period, read_periods
from jobs.numbers import read_in_any_language
from schemas.tables import Table

Node = str | list["Node"]

TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|'(?:[^']|'')*+'|"[^"]*+"|\.?\d[\w.]*|\w+|\|\||->>?|\S""", re.DOTALL)
# Escapes and comments that may nest would need Postgres's own lexer, and recursion can count to anything.
UNREADABLE = re.compile(r"\\'|\$\w*\$|/\*.*/\*|\bu&|\brecursive\b", re.DOTALL)
DEEPEST = 40
EVERY_COLUMN = -1
NEW_QUERY = {"select", "union", "intersect", "except"}
CONDITIONS = {"where", "on", "using", "group", "having", "order", "limit", "offset", "fetch", "window"}
NO_VALUE_AFTER = {"filter", "over", "on", "exists", "group", "numeric", "decimal", "percentile_cont", "percentile_disc"}
FIRST_ARGUMENT_COUNTS = {"round", "trunc", "nullif", "left", "substr", "split_part", "string_agg", "cardinality"}
BEFORE_BRACKET = FIRST_ARGUMENT_COUNTS | {
    *("count", "sum", "avg", "min", "max", "stddev", "abs", "floor", "ceil", "coalesce", "cast", "length", "lag"),
    *("char_length", "extract", "date_part", "date_trunc", "to_char", "date", "lower", "upper", "trim", "lead"),
    *("unnest", "array_agg", "jsonb_array_length", "jsonb_array_elements", "jsonb_array_elements_text", "rank"),
    *("dense_rank", "row_number", "as", "distinct", "all", "then", "else", "lateral", "materialized", "and", "or"),
}
COUNTING = re.compile(
    r"(?<=count \( )1(?= \))|(?<=, )[01](?= \))|(?<=then )1(?= (?:else 0 )?end \))|(?<=else )0(?= end)"
)
CONSTANT = re.compile(r"\.?\d.*|true|false|values|array|\|\||current_\w+|localtime\w*", re.DOTALL)


class Query:
    def __init__(self, sql: str, width: int) -> None:
        sql = sql.lower()
        self._tokens = [token for token in TOKEN.findall(sql) if not token.startswith(("--", "/*"))]
        self._measures_text = "length" in sql
        tree = None if UNREADABLE.search(sql) or "from" not in self._tokens else _nested(self._tokens)
        parts = list(_parts(tree or []))
        made_up = {place for place, nodes in parts if self._invents(nodes)}
        shifted = made_up and max(place for place, _ in parts) != width - 1
        self.rows_are_real = tree is not None and EVERY_COLUMN not in made_up and _reads_tables(tree)
        self.real_columns = set(range(width)) - made_up if self.rows_are_real and not shifted else set()
        self._picked = {place for place, nodes in parts if not {"count", "sum", "avg"} & {*_words(nodes)}}
        self.limits = {
            Decimal(size)
            for word, size in zip(self._tokens, self._tokens[1:], strict=False)
            if word in ("limit", "first") and size.isdecimal()
        }
        self._inner_limit = any(isinstance(node, list) and {"limit", "fetch"} & {*_words(node)} for node in tree or [])

    def echoes(self, column: int) -> set[Decimal]:
        """Literals that a condition can pass on to a column, as in `SELECT position … WHERE position = 42`."""
        pinned = re.findall(r"(?<![<>!] )= (\d+(?:\.\d+)?)\b", " ".join(self._tokens)) if column in self._picked else []
        return {*map(Decimal, pinned), *(self.limits if self._inner_limit else ())}

    def periods(self) -> Iterator[Period]:
        """Those that its conditions on dates select."""
        text = " ".join(self._tokens) if self.rows_are_real else ""
        dates = re.findall(r"'(\d{4}-[^']*)'", text)
        years = re.findall(r"year[^()]*\)(?: : : \w+)?[ <>=]*(?:between|in \()? ?((?:\d{4}(?: and | , )?)+)", text)
        named = [one.period for one in read_periods("; ".join([*dates, *years]))][:DEEPEST]
        yield from named
        if len(named) == 1:
            yield from named[0].widened()
        for first, last in permutations(named, 2):
            yield Period(first.first, last.last)
            with suppress(ValueError):
                yield Period.of_dates(date(*first.first), date(*last.first) - timedelta(1))

    def _invents(self, nodes: list[Node]) -> bool:
        for before, node, after in zip(["", *nodes], nodes, [*nodes[1:], ""], strict=False):
            if isinstance(node, list):
                if self._call_invents(before if isinstance(before, str) else "", node):
                    return True
            elif node.startswith("'"):
                if before not in ("->", "->>") and self._is_amount(node):
                    return True
            elif CONSTANT.fullmatch(node) and not _makes_percent(node, [before, after], nodes):
                return True
        return False

    def _call_invents(self, function: str, arguments: list[Node]) -> bool:
        if function in NO_VALUE_AFTER:
            return False
        if re.match(r'[\w"]', function) and function not in BEFORE_BRACKET:
            return True
        parts = [nodes for _, nodes in _parts(arguments)]
        return not _reads_tables(arguments) or any(
            map(self._invents, parts[:1] if function in FIRST_ARGUMENT_COUNTS else parts)
        )

    def _is_amount(self, string: str) -> bool:
        return self._measures_text or bool(read_in_any_language(string))


def is_traceable(table: Table) -> bool:
    """Whether every column comes from the data."""
    return not table.query or len(Query(table.query, len(table.columns)).real_columns) == len(table.columns)


def _nested(tokens: list[str]) -> list[Node] | None:
    """By brackets, and without the ones and zeros that only count rows or fill a gap."""
    plain = " ".join(token if token[0] not in "'\"" else token.replace(" ", "\0") for token in tokens)
    stack: list[list[Node]] = [[]]
    for token in COUNTING.sub("null", plain).split(" "):
        if token == "(":
            inner: list[Node] = []
            stack[-1].append(inner)
            stack.append(inner)
        elif token == ")":
            stack.pop()
        else:
            stack[-1].append(token.replace("\0", " "))
        if not 0 < len(stack) <= DEEPEST:
            return None
    return stack[0]


def _parts(nodes: list[Node]) -> Iterator[tuple[int, list[Node]]]:
    """All that produces values, each with the column that it goes to."""
    clause, column, in_when = "from" if nodes[:1] == ["with"] else "select", 0, False
    part: list[Node] = []
    for before, node in zip(["", *nodes], nodes, strict=False):
        word = node if isinstance(node, str) and before not in ("as", ".") else ""
        following = _next_clause(clause, word)
        if following or word == ",":
            yield (column if clause == "select" else EVERY_COLUMN), part
            clause, column, part = following or clause, 0 if following else column + 1, []
            continue
        in_when = word == "when" or (in_when and word not in ("then", "end"))
        if clause in ("select", "from") and not in_when:
            part.append(node)
    yield (column if clause == "select" else EVERY_COLUMN), part


def _next_clause(clause: str, word: str) -> str | None:
    if word in NEW_QUERY:
        return "select"
    if word == "from" and clause == "select":
        return "from"
    if word == "join" or (word == "," and clause in ("on", "using")):
        return "from"
    return word if word in CONDITIONS and clause != "select" else None


def _reads_tables(nodes: list[Node]) -> bool:
    """A SELECT with no FROM makes a row out of nothing, unless it only gathers other queries."""
    gathers = nodes.count("select") == 1 and any(isinstance(node, list) and "from" in node for node in nodes)
    return gathers or nodes.count("select") <= nodes.count("from")


def _makes_percent(literal: str, neighbours: list[Node], nodes: list[Node]) -> bool:
    return bool(re.fullmatch(r"1(?:00)?(?:\.0*)?", literal)) and "*" in neighbours and "/" in nodes


def _words(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        yield from _words(node) if isinstance(node, list) else [node]
