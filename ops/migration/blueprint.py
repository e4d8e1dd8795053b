"""The statements that make a missing destination in the image of its source. A partitioned source becomes one table."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from psycopg import sql

from ops.migration import catalog
from ops.migration.catalog import Relation, Sequence, quoted
from schemas.migration import Objection, Table, TableName
from store.database import Connection

queries = catalog.statements_beside(__file__)

# The comment on a table between its making and its finishing, by which a later run knows to finish it.
UNFINISHED = "kvarn migrate has yet to add this table's indexes and foreign keys"


@dataclass
class Blueprint:
    """Draws tables in the order in which they are made, so that what several need is made with the first."""

    source: Connection
    destination: Connection
    destinations: dict[TableName, TableName]
    objections: list[Objection] = field(default_factory=list)
    drawn: set[tuple[str, str]] = field(default_factory=set)

    def draw(self, table: Table, original: Relation, missing: bool) -> Table:
        name = quoted(table.destination)
        if not missing and catalog.queries.comment(self.destination, name=name) != UNFINISHED:
            return table
        rules = list(self._constraints_and_indexes(table, original))
        comment = catalog.queries.comment(self.source, name=quoted(table.source))
        finish = (
            self._search_path(),
            *(statement for statement, can_wait in rules if can_wait),
            *self._foreign_keys(table),
            f"COMMENT ON TABLE {name} IS {sql.quote(comment)}",
        )
        if not missing:
            return replace(table, finish=finish)
        own = {each.column: each for each in catalog.sequences(self.source, original) if each.owned and each.plain}
        create = (
            self._search_path(),
            *self._schema(table, table.destination.schema),
            *self._needs(table, original, {each.name for each in own.values()}),
            *self._table(table.destination, original, own),
            *(statement for statement, can_wait in rules if not can_wait),
            f"COMMENT ON TABLE {name} IS {sql.quote(UNFINISHED)}",
        )
        return replace(table, create=create, finish=finish)

    def _search_path(self) -> str:
        """Definitions are spelled for the source's path, and the destination may keep its extensions elsewhere."""
        schemas = queries.search_path(self.source) + queries.extension_schemas(self.destination)
        return f"SET LOCAL search_path = {catalog.listed(['pg_catalog', *schemas])}"

    def _is_new(self, kind: str, name: str) -> bool:
        new = (kind, name) not in self.drawn
        self.drawn.add((kind, name))
        return new

    def _cannot_create(self, table: Table, what: str, remedy: str) -> None:
        reason = f"{table.destination} needs {what} at the destination. {remedy}"
        self.objections.append(Objection(table.source, reason, stops_copy=True))

    def _schema(self, table: Table, schema: str, for_extension: bool = False) -> Iterator[str]:
        exists, may_create = queries.schema(self.destination, name=schema)
        if not may_create and not (exists and for_extension) and self._is_new("right", schema):
            on = f"the schema {schema}" if exists else "the database"
            self._cannot_create(table, f"the CREATE privilege on {on}", "Grant it, or create the table yourself.")
        if not exists and self._is_new("schema", schema):
            yield f"CREATE SCHEMA IF NOT EXISTS {quoted([schema])}"

    def _needs(self, table: Table, original: Relation, own: set[TableName]) -> Iterator[str]:
        for kind, identity, schema, statement in queries.needs(self.source, oid=original.oid):
            if kind == "sequence" and TableName(*catalog.queries.parts_of_name(self.source, typed=identity)) in own:
                continue
            is_there = queries.is_there(self.destination, kind=kind, identity=identity, schema=schema)
            if is_there or not self._is_new(kind, identity):
                continue
            if not statement or (kind == "extension" and not queries.may_install(self.destination, name=identity)):
                self._cannot_create(table, f"the {kind} {identity}", "Have an administrator create it there.")
            else:
                yield from self._schema(table, schema, for_extension=kind == "extension")
                yield statement

    def _table(self, name: TableName, original: Relation, own: dict[str, Sequence]) -> list[str]:
        before, columns, after = [], [], []
        for column, definition, identity, generated, expression in queries.columns(self.source, oid=original.oid):
            if identity:
                options = f" ({own[column].options})" if column in own else ""
                definition += f" GENERATED {identity} AS IDENTITY{options}"
            elif sequence := own.get(column):
                serial = quoted([name.schema, sequence.name.name])
                before.append(f"CREATE SEQUENCE {serial} AS {sequence.type} {sequence.options}")
                definition += f" DEFAULT nextval({sql.quote(serial)})"
                after.append(f"ALTER SEQUENCE {serial} OWNED BY {quoted([*name, column])}")
            elif generated:
                virtual = generated == "v" and self.destination.info.server_version >= 180000
                definition += f" GENERATED ALWAYS AS ({expression}) {'VIRTUAL' if virtual else 'STORED'}"
            elif expression:
                definition += f" DEFAULT {expression}"
            columns.append(definition)
        return [*before, f"CREATE TABLE {quoted(name)} ({', '.join(columns)})", *after]

    def _constraints_and_indexes(self, table: Table, original: Relation) -> Iterator[tuple[str, bool]]:
        """Each with whether it can wait until after the copy. Postgres chooses a name where the source's is taken."""
        target = quoted(table.destination)
        taken = set(queries.names_in(self.destination, schema=table.destination.schema, besides=target))
        for name, definition, can_wait in queries.constraints(self.source, oid=original.oid):
            label = "" if name in taken else f"CONSTRAINT {quoted([name])} "
            yield f"ALTER TABLE {target} ADD {label}{definition}", can_wait
        for name, unique, definition in queries.indexes(self.source, oid=original.oid):
            label = "" if name in taken else f"{quoted([name])} "
            yield f"CREATE {'UNIQUE ' * unique}INDEX {label}ON {target} USING {definition}", not unique

    def _foreign_keys(self, table: Table) -> Iterator[str]:
        """A part of the rows gets none, since its parents may lie outside it."""
        for key in catalog.references(self.source, catalog.members(self.source, self.destinations)):
            if key.child == table.source and key.parent in self.destinations and not table.where:
                parent = quoted(self.destinations[key.parent])
                definition = key.definition.replace(f"REFERENCES {key.parent_in_definition}(", f"REFERENCES {parent}(")
                yield f"ALTER TABLE {quoted(table.destination)} ADD CONSTRAINT {quoted([key.name])} {definition}"
