"""All that has been shown to the writer of one answer. Nothing else may be cited."""

from dataclasses import dataclass, field

from answers.tools.results import Source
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
