import io
import uuid
import zipfile
from datetime import date

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from answers.matrix.readback import read_workbook
from schemas.edits import Clash, EditReport
from schemas.errors import BadInputError
from store.database import connect
from store.decisions import apply_edits, decisions
from tests.matrices import TEXTS, Copy, matrix

AMENDED = "Leverantören ska ha en ansvarsförsäkring på 20 miljoner kronor."


class Team:
    """A pack of its own in the store, and the team that works on it."""

    def __init__(self, connection):
        self.connection, self.pack, self.texts = connection, uuid.uuid4().hex, dict(TEXTS)
        self.document = f"tender:{self.pack}"
        connection.execute(
            "INSERT INTO documents (id, kind, revision, dated, record_time, record_offset)"
            " VALUES (%s, 'tender', 1, false, 0, 0)",
            [self.document],
        )
        for id in self.texts:
            self._issue(id)

    def _issue(self, id):
        self.connection.execute(
            "INSERT INTO issued (pack, id, document_id, position, file, context, text)"
            " VALUES (%s, %s, %s, 0, '', '', %s)",
            [self.pack, id, self.document, self.texts[id]],
        )

    def amend(self, id, text):
        self.connection.execute(
            "INSERT INTO amendments (pack, document_id, id, change, file, before, after)"
            " VALUES (%s, %s, %s, %s, '', %s, %s)",
            [self.pack, self.document, id, "changed" if text else "removed", self.texts.pop(id), text],
        )
        self.connection.execute("DELETE FROM issued WHERE (pack, id) = (%s, %s)", [self.pack, id])
        if text:
            self.texts[id] = text
            self._issue(id)

    @property
    def decisions(self):
        return decisions(self.connection, self.pack)

    def workbook(self):
        return Copy.of(matrix(self.texts, pack=self.pack, decisions=self.decisions))

    def read(self, copy):
        return apply_edits(self.connection, read_workbook(copy.saved(), "inbox/kopia.xlsx"))

    def answered(self, id="R1", **cells):
        self.read(self.workbook().write(id, **cells))
        return self.workbook()

    def is_flagged(self, id):
        return self.decisions[id].is_outdated(self.texts[id])


@pytest.fixture(scope="module")
def connection(new_database):
    with connect(new_database()) as connection:
        yield connection


@pytest.fixture
def team(connection):
    return Team(connection)


def test_edits_survive_what_people_do_to_a_sheet(team):
    copy = team.answered("R3", Answer="Peppol", KLART="nej")
    copy.write("R1", Owner="Inköp", Answer=10_000_000, Status="Avfärdad", Comment="=A1", KLART=date(2027, 2, 1))
    copy.write("R2", Answer=0.95).cell("R2", "Answer").number_format = "0%"
    copy.sheet.move_range("A2:V2", rows=3)
    copy.sheet.delete_rows(4)
    copy.sheet.move_range("A1:A9", cols=30)
    for cell in copy.sheet[1]:
        cell.value = cell.value and {"Answer": "Svar", "KLART": "Klart"}.get(cell.value, f" {cell.value.upper()}")
    copy.sheet.insert_rows(1, 2)
    copy.sheet["B1"], copy.sheet.title = "Vårt anbud", "Krav"
    assert team.read(copy) == EditReport(changed=["R2", "R1"])
    first = team.decisions["R1"]
    assert (first.owner, first.answer, first.status, first.comment) == ("Inköp", "10000000", "dismissed", "=A1")
    assert [team.decisions[id].answer for id in ("R2", "R3")] == ["95%", "Peppol"]
    assert team.workbook().cell("R1", "KLART").value == "2027-02-01"


def test_formula_gives_its_result():
    saved = zipfile.ZipFile(Copy.of(matrix()).write("R2", Answer="=6*7").saved())
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as worked_out:
        for name in saved.namelist():
            worked_out.writestr(name, saved.read(name).replace(b"6*7</f><v></v>", b"6*7</f><v>42</v>"))
    assert read_workbook(stream, "matrix.xlsx").rows[0].cells["Answer"] == "42"


def test_old_copy_never_undoes_newer_work(team):
    old = team.answered(Answer="Nej", Comment="Fråga mäklaren").write("R1", Owner="Inköp")
    team.read(old)
    team.read(team.workbook().write("R1", Answer="Ja", Owner=None, Comment=None))
    assert team.read(old) == EditReport()
    newest = team.decisions["R1"]
    assert (newest.answer, newest.owner, newest.comment) == ("Ja", None, None)


def test_cell_can_go_back_to_an_earlier_text(team):
    for status in ("done", "question", "done"):
        team.read(team.workbook().write("R1", Status=status))
        assert team.decisions["R1"].status == status


def test_two_people_in_one_cell_lose_nothing(team):
    first = team.answered(Answer="Kanske")
    second, third = first.another().write("R1", Answer="Nej", Owner="Jurist"), first.another().write("R1", Answer=None)
    team.read(first.write("R1", Answer="Ja"))
    assert team.read(second).clashes == [Clash("R1", "Answer", "Ja", "Nej")]
    assert team.read(third).clashes[0].offered == ""
    assert [team.read(copy) for copy in (first, second, third)] == [EditReport()] * 3
    both = team.decisions["R1"]
    assert (both.answer, both.owner) == ("Ja\n[Also, from kopia.xlsx:]\nNej", "Jurist")


def test_flag_stays_until_it_is_cleared_or_the_answer_changes(team):
    team.read(team.workbook().write("R1", Answer="Ja").write("R2", Answer="Ja"))
    team.amend("R1", AMENDED)
    team.amend("R2", "Anbudet ska lämnas i morgon.")
    copy = team.answered(Owner="Jurist", Status="in progress")
    assert TEXTS["R1"] in copy.cell("R1", "Flag").value
    team.read(copy.write("R1", Flag=None).write("R2", Answer="Nej"))
    assert [row["Flag"] for row in team.workbook().rows()] == [None] * 3


def test_answer_in_an_old_copy_is_flagged_even_if_its_clause_was_typed_over(team):
    old = team.workbook().write("R1", Answer="Ja", Requirement="försäkring").write("R2", Answer="Hinns")
    team.amend("R1", AMENDED)
    team.amend("R2", None)
    assert team.read(old).outdated == ["R1"]
    assert team.decisions["R1"].answered_text == TEXTS["R1"]
    assert team.workbook().rows("Removed")[0]["Answer"] == "Hinns"
    team.connection.execute("DELETE FROM documents WHERE id = %s", [team.document])
    assert team.decisions == {}


def test_flag_cleared_in_an_old_copy_does_not_cover_a_later_amendment(team):
    team.read(team.workbook().write("R1", Answer="Ja"))
    team.amend("R1", AMENDED)
    old = team.workbook().write("R1", Flag=None)
    team.amend("R1", "Försäkringen ska vara obegränsad.")
    team.read(old)
    assert team.is_flagged("R1")


def test_own_rows_are_kept_once_and_can_be_edited_and_emptied(team):
    copy = team.workbook().append(Requirement="Boka visning", Page=3).append(ID="X1", Answer="Löst")
    copy.append(ID="R1", Requirement="Fråga om självrisk").append(ID="R2", Requirement=TEXTS["R2"], Answer="B")
    visit, question = team.read(copy.write("R2", Answer="A")).added[1:]
    assert team.read(copy) == EditReport()
    assert {id: (it.own_text, it.answer, it.columns) for id, it in team.decisions.items()} == {
        "R2": (None, "A\nB", {}),
        "X1": ("", "Löst", {}),
        visit: ("Boka visning", None, {"Page": "3"}),
        question: ("Fråga om självrisk", None, {}),
    }
    team.read(team.workbook().write(visit, Requirement="Boka två visningar").write(question, Requirement=None))
    team.read(copy)
    assert [it.own_text for it in team.decisions.values()] == [None, "", "Boka två visningar"]


def test_without_the_hidden_sheet_nothing_is_cleared_or_overwritten(team):
    old = team.answered(Answer="Nej", Owner="Inköp", Comment="Dyrt")
    team.read(old.another().write("R1", Answer="Ja"))
    del old.write("R1", Owner=None, Comment="Billigt").write("R2", Answer="Hinns").book["Kvarn"]
    for id in TEXTS:
        old.write(id, Pack=team.pack)
    team.read(old)
    first = team.decisions["R1"]
    assert (first.answer, first.owner, team.decisions["R2"].answer) == ("Ja", "Inköp", "Hinns")
    assert first.comment.splitlines()[::2] == ["Dyrt", "Billigt"]


def test_store_that_never_had_the_answers_takes_them_with_their_flags(team):
    team.read(team.workbook().write("R1", Answer="Ja"))
    team.amend("R1", AMENDED)
    copy, before = team.workbook(), team.decisions
    team.connection.execute("DELETE FROM decisions WHERE pack = %s", [team.pack])
    team.read(copy)
    assert team.decisions == before


def test_what_a_rewrite_would_lose_is_named():
    copy = Copy.of(matrix()).write("R1", Strength="optional", Tom=None)
    copy.book.create_sheet("Risker").append(["ID", "Owner", "Status", "Comment", "Category"])
    copy.book["Deadlines"]["G2"] = "ring"
    copy.sheet["A2"].comment, copy.sheet["A3"].fill = Comment("Obs", ""), PatternFill("solid", fgColor="FFFF00")
    edits = read_workbook(copy.saved(), "matrix.xlsx")
    assert (edits.pack, edits.rows) == ("skolmat", [])
    assert edits.extras == [
        "changes in Kvarn's own columns",
        "colours",
        "notes",
        "the empty column Tom",
        "the sheet Deadlines",
        "the sheet Risker",
    ]


def test_other_files_are_refused_with_the_cause():
    openpyxl.Workbook().save(other := io.BytesIO())
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    cut = io.BytesIO(other.getvalue()[:-50])
    for stream, cause in (other, "not a workbook from Kvarn"), (bomb, "zip bomb"), (cut, "damaged"):
        with pytest.raises(BadInputError, match=f"matrix.xlsx .*{cause}"):
            read_workbook(stream, "matrix.xlsx")
