import csv
import io
import json
from datetime import UTC, datetime

import pypdfium2 as pdfium
import pypdfium2.raw as raw
import pytest

from answers.matrix import book
from answers.matrix.exports import as_json, write_csv
from answers.matrix.highlights import COLOURS, highlight
from answers.matrix.readback import read_workbook
from schemas.errors import BadInputError
from schemas.papers import Box
from schemas.tenders import (
    BuyersAnswer,
    Change,
    Conflict,
    Contribution,
    Decision,
    FileCoverage,
    FileType,
    Note,
    PageCoverage,
    Strength,
    Synthesis,
    Unread,
)
from tests.matrices import TEXTS, Copy, clause, matrix

NOTE = Note("10 miljoner kronor", "R1", "avtal.pdf", 4, TEXTS["R1"])
FULL = matrix(
    unread=[Unread("ritning.dwg", None, "is not a supported format")],
    files=[FileCoverage("avtal.pdf", "tender:avtal", FileType.CONTRACT_TERMS, [PageCoverage(4, 9, 3, 5, 4)])],
    contributions=[Contribution("wording", 3, 1)],
    changes=[Change("R9", "removed", "avtal.pdf", "Vite utgår.", None, datetime(2027, 1, 2, tzinfo=UTC))],
    synthesis=Synthesis(
        insurance=[NOTE],
        conflicts=[Conflict("försäkring", [NOTE, NOTE])],
        answers=[BuyersAnswer("4", "frågor.pdf", 1, "Räcker fem?", "Nej.", ["R1"])],
        repeats=[["R1", "R3"]],
    ),
    decisions={
        "R1": Decision("R1", "Inköp", "Ja", answered_text="Fem miljoner.", columns={"Risk": "hög"}),
        "R9": Decision("R9", answer="Godtas", answered_text="Vite utgår."),
        "own-1": Decision("own-1", own_text="Boka visning"),
    },
)


@pytest.fixture(scope="module")
def full():
    return Copy.of(FULL)


def test_first_sheet_is_ready_to_work_in(full):
    first, *_, own = full.rows()
    assert (first["Requirement"], first["Page"], first["Answer"], first["Risk"]) == (TEXTS["R1"], 4, "Ja", "hög")
    assert first["Repeats"] == "R3 (avtal.pdf, page 4)"
    assert first["Buyer's answers"] == "Question 4: Räcker fem?\nAnswer: Nej."
    assert own["Requirement"] == "Boka visning"
    assert (full.sheet.freeze_panes, full.sheet.auto_filter.ref) == ("B2", "A1:V5")
    assert full.sheet.row_dimensions[2].height > full.sheet.row_dimensions[3].height
    assert "dismissed" in full.sheet.data_validations.dataValidation[0].formula1


def test_incomplete_pack_says_so_on_the_first_sheet(full):
    assert "INCOMPLETE" in str(next(full.sheet.values))
    for name in ("Overview", "Coverage"):
        assert "ritning.dwg" in str(list(full.book[name].values))
    assert "INCOMPLETE" not in str([list(sheet.values) for sheet in Copy.of(matrix()).book])


def test_coverage_synthesis_and_removed_answers_have_sheets(full):
    coverage = list(full.book["Coverage"].values)
    assert ("avtal.pdf", 4, "contract terms", 9, 3, 5, 4, None) in coverage
    assert ("wording", 3, 1) in [row[:3] for row in coverage]
    assert full.rows("Penalties and insurance")[0]["Amount"] == "10 miljoner kronor"
    assert len(full.rows("Conflicts")) == 2
    assert full.rows("Changes")[0]["Before"] == "Vite utgår."
    assert [(row["Requirement"], row["Answer"]) for row in full.rows("Removed")] == [("Vite utgår.", "Godtas")]


def test_workbook_that_was_only_saved_again_has_no_extras(full):
    assert read_workbook(full.saved(), "matrix.xlsx").extras == []


def test_text_stays_text():
    texts = ["=1+1", "+46 8 123", "-5 %", "@alla", "https://example.org/a", "{=A1}", "<r>x</r>", "007"]
    copy = Copy.of(matrix({f"R{number}": text for number, text in enumerate(texts)}))
    cells = [copy.cell(f"R{number}", "Requirement") for number in range(len(texts))]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None) for text in texts]


@pytest.mark.parametrize("text", ["a\x0bb\x01c\r\nd _x0041_ \uffff.", "ord " * 20_000 + "slut", "😀" * 17_000], ids=len)
def test_text_that_no_cell_can_hold_comes_back_whole(text):
    copy = Copy.of(matrix({"R1": text}, decisions={"R1": Decision("R1", answer=text)}))
    edits = read_workbook(copy.saved(), "matrix.xlsx")
    assert (edits.rows[0].cells["Answer"], edits.rows[0].described["Requirement"], edits.extras) == (text, text, [])


def test_rows_past_the_limit_run_on_in_another_sheet(monkeypatch):
    monkeypatch.setattr(book, "MAX_ROWS", 3)
    copy = Copy.of(matrix())
    assert [row["ID"] for row in copy.rows() + copy.rows("Requirements 2")] == list(TEXTS)


def csv_rows(matrix):
    write_csv(matrix, stream := io.BytesIO())
    assert stream.getvalue().startswith(b"\xef\xbb\xbfID,")
    return list(csv.DictReader(io.StringIO(stream.getvalue().decode("utf-8-sig"), newline="")))


def test_csv_has_every_row_and_says_whether_the_pack_is_complete():
    rows = csv_rows(FULL)
    assert [row["ID"] for row in rows] == [*TEXTS, "own-1", "R9"]
    assert (rows[0]["Requirement"], rows[0]["Pack complete"]) == (TEXTS["R1"], "NO")


def test_csv_starts_no_cell_with_a_formula():
    rows = csv_rows(matrix({"R1": "=1+1", "R2": "\t@a", "R3": "a;=b", "R4": "3-5 dagar"}))
    assert [row["Requirement"] for row in rows] == ["'=1+1", "\t'@a", "a;'=b", "3-5 dagar"]


def test_json_rows_are_those_of_the_view_with_the_decision(database):
    plain = json.loads(json.dumps(as_json(FULL)))
    view = [column.name for column in database.execute("SELECT * FROM api.requirements").description]
    first = plain["requirements"][0]
    assert list(first) == [*view, "decision", "repeats"]
    assert (first["decision"]["answer"], first["decision"]["outdated"], first["repeats"]) == ("Ja", True, ["R3"])
    assert (plain["complete"], plain["unread"][0]["file"], plain["removed"][0]["id"]) == (False, "ritning.dwg", "R9")


def blank_pdf(pages):
    document = pdfium.PdfDocument.new()
    for _ in range(pages):
        document.new_page(100, 100)
    document.save(stream := io.BytesIO())
    return stream


def test_highlights_cover_each_line_in_the_colour_of_its_strength():
    boxes = Box(1, 50, 30, 90, 40), Box(1, 10, 10, 40, 20), Box(2, 10, 80, 90, 90)
    highlight(blank_pdf(2), [clause("R1", "x", boxes=boxes, strength=Strength.SCORED)], stream := io.BytesIO())
    first, second = pdfium.PdfDocument(stream)
    drawn = [page.render(rev_byteorder=True).to_numpy()[..., :3] for page in (first, second)]
    pixels = drawn[0][65, 70], drawn[0][85, 20], drawn[1][15, 50], drawn[0][65, 20]
    assert [tuple(pixel) for pixel in pixels] == [COLOURS[Strength.SCORED]] * 3 + [(255, 255, 255)]
    assert raw.FPDFPage_GetAnnotCount(first) == 1
    assert b"(R1: insurance, scored)" in stream.getvalue()


@pytest.mark.parametrize("original", [io.BytesIO(b"%PDF-1.7 cut short"), blank_pdf(1)], ids=["damaged", "another"])
def test_pdf_that_cannot_be_highlighted_is_refused(original):
    with pytest.raises(BadInputError, match=r"avtal\.pdf cannot be highlighted"):
        highlight(original, [clause("R1", "x", boxes=(Box(2, 0, 0, 9, 9),))], io.BytesIO())
