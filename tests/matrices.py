"""Invented matrices, and workbooks that are edited as a team would."""

import io
from dataclasses import replace

import openpyxl

from answers.matrix.workbook import write_workbook
from schemas.tenders import Matrix, PackClause, Phase, Strength, Synthesis

TEXTS = {
    "R1": "Leverantören ska ha en ansvarsförsäkring på 10 miljoner kronor.",
    "R2": "Anbudet ska lämnas senast den 1 mars 2027.",
    "R3": "Fakturor ska skickas elektroniskt.",
}


def clause(id, text, **fields):
    traits = "insurance", Strength.MANDATORY, Phase.CONTRACT, (), (), ("wording", "meaning"), "builtin"
    place = "skolmat", "tender:avtal", "avtal.pdf", 0, 4, "7 Ansvar", "7.3", None, 0, len(text)
    return replace(PackClause(id, *place, text, *traits), **fields)


def matrix(texts=TEXTS, **fields):
    requirements = [clause(id, text) for id, text in texts.items()]
    return replace(Matrix("skolmat", requirements, [], [], [], [], Synthesis(), {}), **fields)


class Copy:
    """One person's copy of a workbook."""

    def __init__(self, written):
        self.written = written
        self.book = openpyxl.load_workbook(io.BytesIO(written))
        self.sheet = self.book.worksheets[0]

    @classmethod
    def of(cls, matrix):
        write_workbook(matrix, stream := io.BytesIO())
        return cls(stream.getvalue())

    def another(self):
        return Copy(self.written)

    def rows(self, sheet=None):
        headings, *rows = (self.book[sheet] if sheet else self.sheet).values
        return [dict(zip(headings, row, strict=True)) for row in rows]

    def cell(self, id, heading):
        ids, headings = [cell.value for cell in self.sheet["A"]], [cell.value for cell in self.sheet[1]]
        if heading not in headings:
            headings.append(self.sheet.cell(1, len(headings) + 1, heading).value)
        return self.sheet.cell(ids.index(id) + 1, headings.index(heading) + 1)

    def write(self, id, **cells):
        for heading, value in cells.items():
            self.cell(id, heading).value = value
        return self

    def append(self, **cells):
        self.sheet.append([cells.get(heading.value) for heading in self.sheet[1]])
        return self

    def saved(self):
        self.book.save(stream := io.BytesIO())
        return stream
