"""Works out what a migration would do, and what speaks against it. Planning changes nothing on either side."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import permutations

import psycopg

from ops.migration import catalog
from ops.migration.blueprint import Blueprint
from ops.migration.catalog import Relation
from ops.migration.conditions import check_condition
from ops.migration.objections import can_read, objections_from_children, objections_to_deleting
from ops.migration.sessions import blamed_on, session
from schemas.errors import BadInputError
from schemas.migration import Column, Objection, Plan, Request, Table, TableName
from store.database import Connection

# For each table, by its name at the source, the other moved tables that it refers to.
Parents = dict[TableName, set[TableName]]


def make_plan(request: Request) -> Plan:
    with session(request.source, "source") as source, session(request.destination, "destination") as destination:
        with blamed_on("source"):
            found = [_find_source(source, typed) for typed in request.tables]
            originals = {relation.name: relation for relation, _ in found}
            _refuse_overlap(list(originals.values()))
            _check_where(source, list(originals.values()), request.where)
        destinations = {
            relation.name: _find_destination(destination, relation.name, parts) for relation, parts in found
        }
        _refuse_merging(destinations)
        order, objections = _in_order(
            _parents(source, {name: name for name in originals}), _parents(destination, destinations)
        )
        blueprint = Blueprint(source, destination, destinations)
        plan = Plan([_plan_table(blueprint, originals[name], request.where) for name in order], objections)
        objections += blueprint.objections
        for table in plan.tables:
            objections += objections_to_deleting(source, destination, table, plan)
            with blamed_on("source"):
                objections += objections_from_children(source, table, plan)
        return plan


def _find_source(source: Connection, typed: str) -> tuple[Relation, list[str]]:
    """The table, and the parts of its name as typed. SQL's reading of the name comes first, then the very letters."""
    try:
        readings = [catalog.queries.parts_of_name(source, typed=typed)]
    except psycopg.DataError:
        readings = []
    for parts in [*readings, typed.split(".", 1), [typed]]:
        name = catalog.find(source, parts) if len(parts) <= 2 and all(parts) else None
        if name and (relation := catalog.describe(source, name)):
            return relation, parts
    raise BadInputError(
        f"The source has no table {typed}. Check the spelling, or give its schema too, as schema.table."
    )


def _find_destination(destination: Connection, original: TableName, parts: list[str]) -> TableName:
    if len(parts) == 2:
        return original
    schema = catalog.queries.default_schema(destination) or original.schema
    return catalog.find(destination, parts) or TableName(schema, original.name)


def _refuse_overlap(originals: list[Relation]) -> None:
    for one, other in permutations(originals, 2):
        if one.oid in other.oids:
            raise BadInputError(f"The rows of {one.name} are part of {other.name}. Name only one of the two.")


def _refuse_merging(destinations: Mapping[TableName, TableName]) -> None:
    for one, other in permutations(destinations, 2):
        if destinations[one] == destinations[other]:
            raise BadInputError(f"{one} and {other} would both go to {destinations[one]}. Give each with its schema.")


def _check_where(source: Connection, originals: list[Relation], where: str | None) -> None:
    if where is None:
        return
    for original in originals:
        if not can_read(source, original):
            raise BadInputError(
                f"--where cannot be checked: this role lacks SELECT on {original.name}, or row-level security binds it."
                " Use a role that sees every row."
            )
        check_condition(source, original.name, where)


def _parents(connection: Connection, names: Mapping[TableName, TableName]) -> Parents:
    """`names` gives each moved table's name on this side."""
    families = {table: catalog.members(connection, [name]) for table, name in names.items()}
    table_of = {member.name: table for table, family in families.items() for member in family}
    parents: Parents = {table: set() for table in names}
    for table, family in families.items():
        for key in catalog.references(connection, family):
            if table_of.get(key.child, table) != table:
                parents[table_of[key.child]].add(table)
    return parents


def _in_order(at_source: Parents, at_destination: Parents) -> tuple[list[TableName], list[Objection]]:
    """A cycle at the source leaves no order to delete in, and one at the destination none to copy in."""
    try:
        order = _sorted(at_destination)
    except CycleError as cycle:
        return list(at_source), [_cycle(cycle, " at the destination", stops_copy=True)]
    try:
        return _sorted({table: at_source[table] | at_destination[table] for table in at_source}), []
    except CycleError as cycle:
        return order, [_cycle(cycle, "", stops_copy=False)]


def _sorted(parents: Parents) -> list[TableName]:
    return list(TopologicalSorter({table: sorted(others) for table, others in parents.items()}).static_order())


def _cycle(cycle: CycleError, place: str, stops_copy: bool) -> Objection:
    tables = " -> ".join(map(str, cycle.args[1]))
    return Objection(None, f"Foreign keys{place} form a cycle, {tables}. Drop one of them for the move.", stops_copy)


def _plan_table(blueprint: Blueprint, original: Relation, where: str | None) -> Table:
    """A condition's share of the rows is only guessed by the planner, so it gives no estimate."""
    name = blueprint.destinations[original.name]
    copy = catalog.describe(blueprint.destination, name)
    there = (copy or original).attributes
    columns = tuple(
        Column(column.name, column.type, there[column.name].type, there[column.name].generated)
        for column in original.attributes.values()
        if column.name in there
    )
    keys = [key for key in original.keys if there.keys() >= set(key)]
    shared = [key for key in keys if frozenset(key) in (copy or original).unique]
    counts = [member.rows for member in original.members if member.rows is not None and member.kind != "p"]
    table = Table(
        original.name,
        name,
        columns,
        key=next(iter(shared + keys), ()),
        where=where,
        estimate=sum(counts) if counts and not where else None,
        bytes=catalog.queries.size(blueprint.source, oids=original.oids),
    )
    return blueprint.draw(table, original, missing=copy is None)
