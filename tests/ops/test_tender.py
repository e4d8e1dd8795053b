"""`kvarn tender` through real Kafka, Ray and Postgres."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from ops.demo import SAMPLES

DEADLINE = "Sista dag för anbud är den 12 mars 2027."


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SAMPLES / "tender", tmp_path / "pack")
    canvas = Canvas(str(tmp_path / "pack" / "bilaga.pdf"))
    canvas.drawString(70, 700, "Leverantören ska byta alla lås vid förlust av nyckel.")
    canvas.save()
    return tmp_path / "pack"


def rows(sheet):
    headings = [cell.value for cell in sheet[1]]
    return {(cells := dict(zip(headings, row, strict=True)))["Requirement"].value: cells for row in sheet.iter_rows(2)}


def test_answer_in_the_workbook_outlasts_an_amendment_and_is_flagged(stack, folder, tmp_path):
    workbook = folder / "matrix.xlsx"
    command = ("tender", folder, "--pack", "2027/9", "--xlsx", workbook)
    first = stack.json(*command, "--csv", tmp_path / "matrix.csv", "--pdf", tmp_path / "marked")
    assert (first["complete"], first["unread"], len(first["synthesis"]["conflicts"])) == (True, [], 1)
    assert "Kommunen ska meddela" not in (tmp_path / "matrix.csv").read_text("utf-8-sig")
    marked = pypdfium2.PdfDocument(tmp_path / "marked" / "bilaga.highlighted.pdf")
    assert pypdfium2.raw.FPDFPage_GetAnnotCount(marked[0]) == 1
    assert stack.json("search", "nyckel", "--kind", "tender")[0]["document_id"] == "tender:2027%2F9/bilaga.pdf"

    book = openpyxl.load_workbook(workbook)
    rows(book.worksheets[0])[DEADLINE]["Answer"].value = "Vi lämnar den 10:e."
    book.save(workbook)
    amended = folder / "upphandlingsdokument.html"
    amended.write_text(amended.read_text("utf-8").replace("12 mars", "5 mars"), "utf-8")
    (folder / "locked.docx").write_bytes(b"PK\x03\x04 and no more")
    second = stack.json(*command, expect=1)

    assert [unread["file"] for unread in second["unread"]] == ["locked.docx"]
    assert [row["id"] for row in second["requirements"]] == [row["id"] for row in first["requirements"]]
    assert [(change["change"], change["before"]) for change in second["changes"]] == [("changed", DEADLINE)]
    assert second["embedded_passages"] == 1
    (decision,) = filter(None, (row["decision"] for row in second["requirements"]))
    assert (decision["answer"], decision["outdated"]) == ("Vi lämnar den 10:e.", True)
    stack.run("erase", "tender:2027%2F9/")


def test_commands_that_add_files_at_once_keep_each_others(stack, tmp_path):
    def add(name):
        (tmp_path / name).write_text(f"Leverantören ska läsa {name}.")
        return stack.json("tender", tmp_path / name, "--add", "--pack", "added")

    with ThreadPoolExecutor() as pool:
        matrices = list(pool.map(add, ["a.txt", "b.txt"]))
    assert max(len(matrix["coverage"]) for matrix in matrices) == 2


def test_file_that_is_not_the_packs_workbook_is_not_overwritten(stack, folder, tmp_path):
    openpyxl.Workbook().save(own := tmp_path / "budget.xlsx")
    before = own.read_bytes()
    assert "not a workbook from Kvarn" in stack.run("tender", folder, "--pack", "p", "--xlsx", own, expect=1).stderr
    assert own.read_bytes() == before
