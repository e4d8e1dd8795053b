"""Every reason not to delete a table's rows at the source, or not to copy them at all.

A foreign key from a moved table raises no objection, because its rows are verified too. That leaves a duty to whoever
deletes: delete children before parents, lock each parent, and then keep any parent that a row still refers to
(`catalog.references` lists the keys). A child that was written or changed after the snapshot stays, and a cascade
from its parent would take it. The same holds between the rows of a table that refers to itself.
"""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass

import psycopg

from ops.migration import catalog
from ops.migration.catalog import Reference, Relation, quoted
from ops.migration.precision import holds
from ops.migration.sessions import blamed_on
from schemas.migration import Objection, Plan, Table, TableName
from store.database import Connection

queries = catalog.statements_beside(__file__)

NOT_TABLES = {"v": "a view", "m": "a materialized view", "f": "a foreign table"}


@dataclass(frozen=True)
class Side:
    name: str
    connection: Connection
    relation: Relation

    def __str__(self) -> str:
        return f"{self.relation.name} at the {self.name}"

    @property
    def lineage(self) -> list[int]:
        """Every table through which these rows can be reached."""
        return self.relation.oids + self.relation.ancestors


# A reason, and whether it stops the copy too.
Reasons = Iterator[tuple[str, bool]]


def objections_to_deleting(source: Connection, destination: Connection, table: Table, plan: Plan) -> list[Objection]:
    """Asks both catalogs afresh, and reads no table. It changes nothing, and may be called inside transactions."""
    reasons = _reasons(source, destination, table, plan)
    return [Objection(table.source, reason, stops_copy) for reason, stops_copy in reasons]


def objections_from_children(source: Connection, table: Table, plan: Plan) -> Iterator[Objection]:
    """Looks for rows that stay and refer to rows that go. It may read whole tables, so only planning asks."""
    moved = {member.name for member in catalog.members(source, [each.source for each in plan.tables])}
    for key in catalog.references(source, catalog.members(source, [table.source])):
        depends_on_rows = table.where if key.child in moved else not key.action
        if depends_on_rows and _has_children_that_stay(source, key, table.where, key.child in moved):
            effect = f"ON DELETE {key.action} would cascade to them" if key.action else "the delete would fail"
            reason = f"Rows of {key.child} that are not moved may refer to moved rows by the foreign key {key.name}"
            yield Objection(table.source, f"{reason}, so {effect}. Move them too.")


def can_read(connection: Connection, relation: Relation) -> bool:
    _, binds = queries.row_security(connection, oid=relation.oid)
    return not binds and queries.has_right(connection, oid=relation.oid, right="SELECT")


def _reasons(source: Connection, destination: Connection, table: Table, plan: Plan) -> Reasons:
    with blamed_on("source"):
        if not (original := catalog.describe(source, table.source)):
            yield f"{table.source} is no longer at the source. Run the command again.", True
            return
        old = Side("source", source, original)
        moved = catalog.members(source, [each.source for each in plan.tables])
        yield from _at_source(old, table)
        yield from _cascades(old, {member.name for member in moved})
    with blamed_on("destination"):
        yield from _destination_server(destination)
        if copy := catalog.describe(destination, table.destination):
            new = Side("destination", destination, copy)
            yield from _same_rows(old, new, {member.oid for member in moved})
            yield from _at_destination(new, table)
            yield from _lost_columns(original, copy)
        elif not table.create:
            yield f"{table.destination} is no longer at the destination. Run the command again.", True


def _at_source(old: Side, table: Table) -> Reasons:
    yield from _not_a_table(old)
    yield from _row_security(old)
    yield from _missing_rights(old, to_copy=["SELECT"], to_delete=["DELETE"])
    yield from _left_behind(old, table)
    if queries.is_read_only(old.connection):
        yield "The source is a standby or read-only. To delete, connect to the primary as a role that may write.", False
    if table.key not in old.relation.keys:
        yield f"{old} has no key to delete by. Add a primary key, or a unique index on NOT NULL columns.", False
    for kind, name, on in queries.run_on_delete(old.connection, oids=old.relation.oids):
        yield f"The {kind} {name} on {on} runs on delete and may change unverified rows. Disable it first.", False


def _destination_server(destination: Connection) -> Reasons:
    if queries.is_read_only(destination):
        yield "The destination is a standby replica or read-only. Name a database that takes writes.", True
    if not queries.syncs_to_disk(destination):
        yield "The destination runs with fsync off, so a power cut could lose the copy. Turn fsync on.", False


def _at_destination(new: Side, table: Table) -> Reasons:
    yield from _not_a_table(new)
    yield from _row_security(new)
    yield from _missing_rights(new, to_copy=["SELECT", "INSERT"], to_delete=["UPDATE"])
    for member in new.relation.members:
        if not member.logged:
            yield f"{member.name} at the destination is unlogged or temporary, and may be lost. Use SET LOGGED.", False
    if table.key and frozenset(table.key) not in new.relation.unique:
        yield f"{new} has no unique key on ({', '.join(table.key)}), as the source has. Add one.", False
    for sequence in catalog.sequences(new.connection, new.relation):
        if not (sequence.readable and sequence.settable):
            yield f"The sequence {sequence.name} at the destination cannot carry on. Grant SELECT and UPDATE.", False


def _not_a_table(side: Side) -> Reasons:
    """Such rows live elsewhere, perhaps in the very table on the other side, so nothing is written through one."""
    for member in side.relation.members:
        if kind := NOT_TABLES.get(member.kind):
            reason = f"{member.name} at the {side.name} is {kind}, so both sides may be the same table."
            yield f"{reason} Name the table that holds the rows.", side.name == "destination"


def _row_security(side: Side) -> Reasons:
    enabled, binds = queries.row_security(side.connection, oid=side.relation.oid)
    if binds:
        yield f"Row-level security on {side} may hide rows from this role. Disable it for the move.", True
    elif enabled:
        yield f"{side} has row-level security, so other roles may not see the same rows. Disable it first.", False


def _missing_rights(side: Side, to_copy: list[str], to_delete: list[str]) -> Reasons:
    """Locking a row, be it a copy or a parent, takes the right to update it."""
    for right in to_copy + to_delete:
        if not queries.has_right(side.connection, oid=side.relation.oid, right=right):
            yield f"This role lacks the {right} privilege on {side}. Grant it.", right in to_copy


def _same_rows(old: Side, new: Side, moved: set[int]) -> Reasons:
    if moved.intersection(new.lineage) and _one_database(old.connection, new.connection):
        yield f"{new} is the same table as one at the source, or shares its rows. Name another destination.", True
    if queries.subscribes(new.connection, oids=new.lineage) and _publishes_deletes(old):
        yield f"{new} is a logical replica, and would replay the deletes. Drop its subscription first.", False
    if queries.subscribes(old.connection, oids=old.lineage) and _publishes_deletes(new) is not None:
        yield f"{old} is a logical replica, perhaps of the destination. Drop its subscription first.", False


def _publishes_deletes(side: Side) -> bool | None:
    deletes: bool | None = queries.publishes_deletes(side.connection, oids=side.lineage)
    return deletes


def _one_database(source: Connection, destination: Connection) -> bool:
    """Whether one sees a lock that the other holds. A clone shares names, OIDs and system identifier, never locks."""
    mark = {"high": secrets.randbits(31), "low": secrets.randbits(31)}
    with source.transaction(force_rollback=True):
        queries.leave_mark(source, **mark)
        return bool(queries.sees_mark(destination, **mark))


def _left_behind(old: Side, table: Table) -> Reasons:
    """What the rows hold, or stand for, beyond the columns that are copied."""
    copied = {column.name for column in table.columns}
    for member in old.relation.members:
        if lost := [name for name in member.columns if name not in copied]:
            fix = "Add" if member.oid == old.relation.oid else "Move this inheritance child by itself, or add"
            yield f"The column {', '.join(lost)} of {member.name} would be lost. {fix} it at the destination.", False
    pointers = [
        name for name, column in old.relation.attributes.items() if column.base_type in {"oid", "oid[]", "lo[]"}
    ]
    if pointers and queries.has_large_objects(old.connection):
        reason = f"{', '.join(pointers)} of {old} may refer to large objects, which are not copied."
        yield f"{reason} Store them as bytea first.", False


def _lost_columns(original: Relation, copy: Relation) -> Reasons:
    for name, new in copy.attributes.items():
        if not (old := original.attributes.get(name)):
            if new.required:
                yield (
                    f"The column {name} is NOT NULL at the destination, and not at the source. Give it a default.",
                    True,
                )
        elif not holds(new.base_type, old.base_type):
            reason = f"The column {name} would lose precision from {old.base_type} to {new.base_type}."
            yield f"{reason} Change its type at the destination.", False


def _cascades(old: Side, moved: set[TableName]) -> Reasons:
    keys = catalog.references(old.connection, old.relation.members)
    if keys:
        yield from _missing_rights(old, to_copy=[], to_delete=["UPDATE"])
    for key in keys:
        if key.action and key.child not in moved:
            reason = f"ON DELETE {key.action} of {key.name} would cascade to unverified rows of {key.child}."
            yield f"{reason} Move that table too, or drop the foreign key.", False


def _has_children_that_stay(source: Connection, key: Reference, where: str | None, child_moves: bool) -> bool:
    """True as well where this role may not look."""
    child, parent = catalog.listed(key.child_columns), catalog.listed(key.parent_columns)
    stays = f"({where}) IS NOT TRUE" if child_moves else "true"
    parents = f"SELECT {parent} FROM {quoted(key.parent)} WHERE ({where or 'true'})"
    query = f"SELECT FROM {quoted(key.child)} WHERE {stays} AND ({child}) IN ({parents})"
    try:
        with source.transaction():
            source.execute("SET TRANSACTION READ ONLY")
            return bool(source.execute(f"SELECT EXISTS ({query})", binary=True).fetchall()[0][0])
    except psycopg.errors.InsufficientPrivilege:
        return True
