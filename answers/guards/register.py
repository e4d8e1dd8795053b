"""The sources and tables that the writer of one answer has been shown. Nothing else may be cited."""

from dataclasses import dataclass, field

from schemas.sources import Source
from schemas.tables import Table


@dataclass
class Register:
    """A document is cited by its number, as [3], and a table by its own, as [T1]. Both count from 1."""

    documents: dict[str, list[Source]] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)

    def show(self, source: Source) -> int:
        stretches = self.documents.setdefault(source.document_id, [])
        if all(source.id != known.id for known in stretches):
            stretches.append(source)
        return list(self.documents).index(source.document_id) + 1

    def show_table(self, table: Table) -> int:
        if table not in self.tables:
            self.tables.append(table)
        return self.tables.index(table) + 1

    def texts(self) -> list[str]:
        """All that a writer may repeat. The rows of its own query are left out, since it can put anything in them."""
        texts = [f"{source.title} {source.text}" for shown in self.documents.values() for source in shown]
        return texts + [str(cell) for table in self.tables if not table.query for row in table.rows for cell in row]
