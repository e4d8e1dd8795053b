"""Turns what is private into labels on its way to a model, and labels back on their way out."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from pydantic import BaseModel

from jobs.privacy.contacts import find_contacts
from jobs.privacy.index import Index, shared_index
from jobs.privacy.labels import LABEL, MASK, Kind, Labels, Secret
from jobs.privacy.names import find_names
from jobs.privacy.words import LISTS
from schemas.tables import Cell, Table

Model = TypeVar("Model", bound=BaseModel)
WRAPPING = " []<>{}*`\"'"


class Veil:
    """One for each question. Veils with the same names share an index, but never a label."""

    def __init__(self, names: Collection[str]) -> None:
        self._known = shared_index(frozenset(names))
        self._learned = Index(frozenset())
        self._labels = Labels()

    def hide(self, text: str) -> str:
        text = _replace(text, find_contacts(text), self._label)
        if not (indexes := [index for index in (self._known, self._learned) if index.names]):
            return text
        masked = LABEL.sub(lambda label: MASK * len(label[0]) if self._labels.value(label) else label[0], text)
        return _replace(text, find_names(masked, indexes), self._label)

    def hide_table(self, table: Table) -> Table:
        """The values of its private columns are hidden from now on, wherever they stand."""
        private = {place for place, column in enumerate(table.columns) if column.private}
        private_names = {table.columns[place].name for place in private}
        self._learn([row[place] for row in table.rows for place in private])

        def hide_row(row: list[Cell]) -> list[Cell]:
            return [self._hide_cell(cell, place in private) for place, cell in enumerate(row)]

        filters = {
            self.hide(name): self._hide_cell(cell, name in private_names) for name, cell in table.filters.items()
        }
        columns = [self._hide_fields(column, "name", "title") for column in table.columns]
        return self._hide_fields(table, "title", "query", "gaps").model_copy(
            update={
                "rows": list(map(hide_row, table.rows)),
                "totals": table.totals and hide_row(table.totals),
                "filters": filters,
                "columns": columns,
            }
        )

    def hide_value(self, value: Any) -> Any:
        return _map_strings(value, lambda text: text if text in LISTS["structure"] else self.hide(text))

    def reveal(self, text: str) -> str:
        """A label that was never given out stays as it is: see `unknown_labels`."""
        return LABEL.sub(lambda label: self._labels.value(label) or label[0], text)

    def reveal_value(self, value: Any) -> Any:
        """A string that is one label becomes just its value, whatever brackets a model has put around it."""
        return _map_strings(value, lambda text: self.reveal(_unwrapped(text)))

    def unknown_labels(self, text: str) -> list[str]:
        return [label[0] for label in LABEL.finditer(text) if label["kind"] and not self._labels.value(label)]

    def _label(self, secret: Secret) -> str:
        return self._labels.give(secret.kind, secret.value)

    def _learn(self, cells: list[Cell]) -> None:
        values = {str(cell) for cell in cells if self._needs_label(cell) and not isinstance(cell, bool)}
        if new := {value for value in values - self._known.names - self._learned.names if not _contact(value)}:
            self._learned = Index(self._learned.names | new)

    def _needs_label(self, cell: Cell) -> bool:
        label = LABEL.fullmatch(str(cell))
        return cell not in (None, "") and not (label and self._labels.value(label))

    def _hide_fields(self, model: Model, *fields: str) -> Model:
        return model.model_copy(update={field: self.hide_value(getattr(model, field)) for field in fields})

    def _hide_cell(self, cell: Cell, is_private: bool) -> Cell:
        if is_private and self._needs_label(cell):
            return self._labels.give(_contact(str(cell)) or Kind.NAME, str(cell))
        return self.hide(cell) if isinstance(cell, str) else cell


def _contact(value: str) -> Kind | None:
    return next((found.kind for found in find_contacts(value) if found.value == value), None)


def _unwrapped(text: str) -> str:
    return label[0] if (label := LABEL.fullmatch(text.strip(WRAPPING))) else text


def _replace(text: str, secrets: Iterable[Secret], label: Callable[[Secret], str]) -> str:
    pieces, reached = [], 0
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if secret.start >= reached:
            pieces += [text[reached : secret.start], label(secret)]
            reached = secret.end
    return "".join(pieces) + text[reached:]


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {_map_strings(name, change): _map_strings(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
