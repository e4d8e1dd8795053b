import unicodedata

import pytest

from jobs.tenders.file_types import classify
from schemas.papers import Clause, Form
from schemas.results import Span
from schemas.tenders import FileType


def clauses(*texts):
    return [Clause(Span(0, len(text)), text, Form.SENTENCE, at) for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("name", "type"),
    [
        ("Förfrågningsunderlag ramavtal städ.pdf", FileType.TENDER_DOCUMENT),
        ("Upphandlingsdokument/Bilaga_1_Kravspecifikation.xlsx", FileType.SPECIFICATION),
        ("Ramavtal livsmedel - Bilaga 2 Prisformulär.xlsx", FileType.PRICE_FORM),
        ("allmanna-villkor.docx", FileType.CONTRACT_TERMS),
        ("Rammeavtale.docx", FileType.CONTRACT_TERMS),
        (unicodedata.normalize("NFD", "Frågor och svar.pdf"), FileType.QUESTIONS_AND_ANSWERS),
        ("RFP Addendum 2.pdf", FileType.AMENDMENT),
        ("Karta.pdf", FileType.OTHER),
    ],
)
def test_name_tells_the_type(name, type):
    assert classify(name, []) is type


@pytest.mark.parametrize(
    ("texts", "type"),
    [
        (["Åköpings kommun", "Teknisk beskrivning", "Taket läggs om."], FileType.SPECIFICATION),
        (["Fråga 1: Går det bra med tegel?", "Svar: Ja."], FileType.QUESTIONS_AND_ANSWERS),
        (["Punkt 3 ändras till följande.", "Taket är av plåt."], FileType.AMENDMENT),
        (["Artikel", "Antal", "Enhetspris", "Summa"], FileType.PRICE_FORM),
        (["Parterna möts årligen.", "Tvist avgörs i domstol."], FileType.CONTRACT_TERMS),
        (["Anbudet skrivs på svenska.", "Tilldelning sker i maj."], FileType.TENDER_DOCUMENT),
        (["Fråga 1: Hur lagrar ni data?", "Svar:"], FileType.OTHER),
    ],
)
def test_content_tells_the_type_when_the_name_does_not(texts, type):
    assert classify("0042.pdf", clauses(*texts)) is type


def test_title_and_content_together_outweigh_the_name():
    texts = clauses("Avropsförfrågan", "Anbudet skrivs på svenska.", "Anbudsgivaren anger ett pris.")
    assert classify("Ramavtal skog.pdf", texts) is FileType.TENDER_DOCUMENT


def test_agreement_that_a_cover_refers_to_and_a_listed_document_name_no_type():
    assert classify("0042.pdf", clauses("Åköping", "Bilaga A", "Ramavtal för skog")) is FileType.OTHER
    assert classify("0042.pdf", [Clause(Span(0, 9), "prislista", Form.ITEM, 0)]) is FileType.OTHER
