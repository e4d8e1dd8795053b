import pytest
import xlsxwriter

from jobs.reading import read_paper
from jobs.reading.figures import as_shown


def test_workbook_gives_tables_titles_hidden_parts_and_comments(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "file") as book:
        sheet, bold = book.add_worksheet("Krav"), book.add_format({"bold": True})
        sheet.merge_range("B1:D1", "Drift", bold)
        sheet.write_row("B3", ["Nr", "Beskrivning", "Nivå"])
        sheet.merge_range("B4:B5", "1.1", book.add_format())
        sheet.write("C4", "Tjänsten har:\n- backup\n- larm")
        sheet.write_formula("D4", "=1-0.005", book.add_format({"num_format": "0.0%"}), 0.995)
        sheet.write("C5", "Dold rad")
        sheet.set_row(4, options={"hidden": True})
        sheet.write_comment("C5", "Intyg ska bifogas.")
        sheet.write("B7", "Tider", bold)
        sheet.write_row("B8", ["Steg", "Klart"], bold)
        sheet.write("B9", "Start")
        sheet.write("C9", 46447, book.add_format({"num_format": 14}))
        sheet.write_blank("XFD1048576", None, bold)
        sheet.insert_textbox("F1", "Alla fält ska fyllas i.")
        hidden = book.add_worksheet("Dolt")
        hidden.write("A1", "Vite utgår.")
        hidden.hide()
    found = {clause.text: clause for clause in read_paper(tmp_path / "file", "krav.xls", tmp_path).clauses}
    item, date = found["larm"], found["2027-03-01"]
    assert (item.number, item.lead_in, item.section) == ("1.1", "Tjänsten har:", ("Krav", "Drift"))
    assert (item.cell.address, item.cell.heading, found["99.5%"].cell.heading) == ("C4", "Beskrivning", "Nivå")
    assert (date.section, date.cell.heading) == (("Krav", "Tider"), "Klart")
    assert found["Dold rad"].number == found["Intyg ska bifogas."].number == "1.1"
    assert found["Vite utgår."].section == ("Dolt",)
    assert "Alla fält ska fyllas i." in found


@pytest.mark.parametrize(
    ("number", "pattern", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1.1, "0.00", "1.10"),
        (1250000.5, '#,##0\\ "kr";-#,##0', "1 250 001 kr"),
        (5, "[$€-2] 0.0#", "€ 5.0"),
        (30, '0" days"', "30 days"),
        (7, "000", "007"),
        (46447.5, "[$-41D]d mmm yy hh:mm", "2027-03-01 12:00"),
        (0.25, "h:mm", "06:00"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_numbers_read_as_they_are_shown(number, pattern, shown):
    assert as_shown(number, pattern, counts_from_1904=False) == shown


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), (",", "utf-8-sig"), ("\t", "utf-16")])
def test_csv_is_a_table_whatever_its_separator_and_encoding(tmp_path, separator, encoding):
    rows = [["Kravlista"], [], ["Nr", "Krav"], ["1", '"Tjänsten ska vara säker, snabb; öppen"'], ["2", "Stöd på plats"]]
    (tmp_path / "file").write_text("\r\n".join(map(separator.join, rows)), encoding)
    clauses = read_paper(tmp_path / "file", "KRAV.CSV", tmp_path).clauses[-2:]
    assert [(clause.number, clause.text, clause.cell.heading) for clause in clauses] == [
        ("1", "Tjänsten ska vara säker, snabb; öppen", "Krav"),
        ("2", "Stöd på plats", "Krav"),
    ]


def test_sentence_that_was_saved_as_a_formula_stays_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "file") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "=Leverantören ska ha jour.")
        sheet.write_formula("A2", "=IF('Pris per år'!A1,\"ja det går\")", None, "Nej")
    texts = [clause.text for clause in read_paper(tmp_path / "file", "krav.xlsx", tmp_path).clauses]
    assert texts == ["=Leverantören ska ha jour.", "Nej"]
