"""The matrix on disk, with the real store and no Kafka or Ray."""

import shutil

import openpyxl
import pytest

from answers.matrix.making import make_matrix
from answers.matrix.rows import requirement_rows
from ops.matrix_files import MatrixFiles
from schemas.errors import BadInputError, SetupError
from store.erasure import erase
from tests.events import tender

INSURED = "The supplier shall hold insurance of 5 million dollars."


@pytest.fixture
def files(database, publish, tmp_path):
    publish([tender(INSURED)])
    files = MatrixFiles("bridge", lambda _: None, tmp_path / "matrix.xlsx", tmp_path / "matrix.csv")
    files.write(database, make_matrix(database, "bridge", files.read_back))
    return files


def answer(path, text):
    book = openpyxl.load_workbook(path)
    book.worksheets[0].cell(2, [cell.value for cell in book.worksheets[0][1]].index("Answer") + 1, text)
    book.save(path)


def test_workbook_from_another_store_answers_this_stores_requirements(files, database, publish):
    answer(files.xlsx, "Yes.")
    erase(database, ["tender:bridge/"])
    publish([tender(INSURED)])
    (decision,) = make_matrix(database, "bridge", files.read_back).decisions.values()
    assert (decision.answer, decision.answered_text, decision.own_text, decision.columns) == ("Yes.", INSURED, None, {})


def test_workbook_that_is_saved_while_the_matrix_is_made_is_not_replaced(files, database):
    matrix = make_matrix(database, "bridge", files.read_back)
    answer(files.xlsx, "Just in time.")
    with pytest.raises(SetupError, match="has just been saved"):
        files.write(database, matrix)
    (decision,) = make_matrix(database, "bridge", files.read_back).decisions.values()
    assert decision.answer == "Just in time."


def test_earlier_outputs_are_no_part_of_the_pack_and_the_buyers_files_are(files, tmp_path):
    book = openpyxl.load_workbook(files.xlsx)
    del book["Kvarn"]
    shutil.move(files.xlsx, tmp_path / "copy.xlsx")
    book.save(files.xlsx)
    (buyers := openpyxl.Workbook()).create_sheet("Kvarn")
    buyers.save(tmp_path / "prices.xlsx")
    (tmp_path / "prices.csv").write_text("ID,Price")
    later = MatrixFiles("bridge", lambda _: None, files.xlsx)
    assert {path.name for path in tmp_path.iterdir() if not later.is_own(path)} == {"prices.xlsx", "prices.csv"}


def test_clause_without_a_number_is_listed_under_its_headings(database, publish):
    publish([tender(None) | {"html": f"<h1>7 Terms</h1><h2>7.3 Insurance</h2><p>{INSURED}</p>"}])
    assert [row["Number"] for row in requirement_rows(make_matrix(database, "bridge"))] == ["7.3"]


def test_csv_is_not_written_over_the_workbook(tmp_path):
    with pytest.raises(BadInputError, match="both"):
        MatrixFiles("bridge", lambda _: None, tmp_path / "matrix", tmp_path / "matrix").check()
