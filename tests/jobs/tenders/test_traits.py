import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jobs.tenders
from jobs.tenders.traits import describe
from jobs.tenders.traits.figures import figures_in
from schemas.papers import Cell, Clause, Form
from schemas.results import Span
from schemas.tenders import FileType

CATEGORIES = tomllib.loads(Path(jobs.tenders.__file__).with_name("categories.toml").read_text("utf-8"))


def clause(text, **place):
    return Clause(Span(0, len(text)), text, Form.SENTENCE, 0, **place)


def table(headings, *rows):
    return [
        clause(text, cell=Cell(1, row, column, heading))
        for row, texts in enumerate(rows, 2)
        for column, (heading, text) in enumerate(zip(headings, texts, strict=True), 1)
        if text
    ]


def traits(*clauses, language="sv", type=FileType.TENDER_DOCUMENT, categories=CATEGORIES):
    return describe(clauses, language, type, categories)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("sv", "inom fem (5) dagar eller 2 (två) veckor", ["5 day", "2 week"]),
        ("sv", "10 MSEK, 5 000 000 kronor och SEK 900", ["10000000 SEK", "5000000 SEK", "900 SEK"]),
        ("sv", "0,5 % av priset, högst två prisbasbelopp", ["0.5 percent", "2 price base amount"]),
        ("sv", "3–5 miljoner kr och 500:-", ["3000000 SEK", "5000000 SEK", "500 SEK"]),
        ("sv", "tjugofem arbetsdagar och ett år", ["25 working day", "1 year"]),
        ("sv", "ISO 9001, punkt 4.3 Dagar, 08-123 45 67, 556000-0000, 2021 års lag", []),
        ("nb", "kr 5 mill. eller 150 G innen to uker", ["5000000 NOK", "150 G", "2 week"]),
        ("no", "4G-dekning, 500 g papir og kr. 5.000,-", ["5000 NOK"]),
        ("da", "5.000 kr. inden otte dage", ["5000 DKK", "8 day"]),
        ("en", "One Million Dollars ($1,000,000) in thirty (30) calendar days", ["1000000 USD", "30 day"]),
        ("en", "from year to year, twice a year, €5m", ["5000000 EUR"]),
    ],
)
def test_amounts_are_numbers_with_a_unit(language, text, expected):
    assert [f"{amount.value} {amount.unit}" for amount in figures_in(text, language).amounts] == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("sv", "2027-01-15 kl. 23.59 och den 3 mars 2027", ["2027-01-15T23:59", "2027-03-03"]),
        ("sv", "kl 12 den 4/2 2027, eller 15 januari", ["2027-02-04T12:00", None]),
        ("sv", "2027-01-01-2027-12-31, vecka 12 2027", ["2027-01-01", "2027-12-31", "2027-W12"]),
        ("sv", "2027-02-30, avsnitt 10.11.22, 3.2.1, 19700101-0000", []),
        ("sv", "2027-01-15 00:00:00", ["2027-01-15"]),
        ("no", "03.09.2027, kl. 12:00 og 15. januar 2027 kl 0900", ["2027-09-03T12:00", "2027-01-15T09:00"]),
        ("en", "5:00 p.m. Eastern Time on August 27, 2027", ["2027-08-27T17:00"]),
        ("en", "03/04/2027, 03/24/2027 and 24/03/2027", [None, "2027-03-24", "2027-03-24"]),
        ("en", "15th of May, 2027 at noon, though up to 5 may apply", ["2027-05-15T12:00"]),
    ],
)
def test_dates_have_a_value_only_when_it_is_certain(language, text, expected):
    assert [date.value for date in figures_in(text, language).dates] == expected


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"0159 .,-/:()%İ", "2027", "kr", "maj", "kl", "fem", "mkr", "år", "v"])).map("".join))
def test_figures_are_given_as_they_are_written(text):
    amounts, dates = figures_in(text, "sv")
    assert all(figure.text and figure.text in text for figure in (*amounts, *dates))


def test_a_label_takes_the_value_in_its_row_or_on_the_next_line():
    row = table(["Moment", "Datum", "Tid"], ["Sista dag för frågor", "2027-02-01", "kl. 12.00"], ["Visning", "", ""])
    lines = [clause("Sista anbudsdag:"), clause("2027-02-15"), clause("Priset är fast."), clause("2027-03-01")]
    values = [[date.value for date in one.dates] for one in traits(*row, *lines)]
    assert values == [["2027-02-01T12:00"], ["2027-02-01"], [], [], ["2027-02-15"], ["2027-02-15"], [], ["2027-03-01"]]


@pytest.mark.parametrize(
    ("text", "place", "expected"),
    [
        ("Leverantören ska ha en ansvarsförsäkring som täcker skadestånd.", {}, "insurance"),
        ("Vid försenad leverans utgår förseningsvite.", {}, "penalty"),
        ("Då utgår ett vite om 500 kr.", {}, "penalty"),
        ("Socialförsäkringsavgifter ingår i timpriset.", {}, "price"),
        ("Det er nyttig å vite om personopplysninger lagres.", {}, "security"),
        ("The supplier shall cut its carbon emissions.", {}, "sustainability"),
        ("ordernummer", {"lead_in": "Fakturan ska innehålla:"}, "price"),
        ("Detta gäller även efteråt.", {"section": ("7 Villkor", "7.2 Sekretess")}, "security"),
        ("Detta gäller även efteråt.", {}, "contract"),
    ],
)
def test_the_category_comes_from_words_lead_in_and_headings(text, place, expected):
    assert traits(clause(text, **place))[0].category == expected


def test_users_categories_are_found_by_their_names_and_descriptions():
    own = {"Insurance": "", "fordon": "lastbilar och drivmedel", "resten": ""}
    clauses = [clause(text) for text in ("Försäkring krävs.", "Lastbilen ska vara ny.", "Alla tjänstefordon.", "Vite.")]
    assert [one.category for one in traits(*clauses, categories=own)] == ["Insurance", "fordon", "fordon", "resten"]
    assert traits(clauses[-1], categories={"other": ""} | own)[0].category == "other"


@pytest.mark.parametrize(
    ("text", "place", "expected"),
    [
        ("Systemet bör ha mörkt läge.", {}, "scored"),
        ("Systemet bör ha mörkt läge och ska ha sök.", {}, "mandatory"),
        ("Priser anges utan mervärdesskatt.", {}, "mandatory"),
        ("mörkt läge", {"lead_in": "Följande är meriterande:"}, "scored"),
        ("Løsningen skal ha søk.", {"section": ("3 Bør-krav",)}, "scored"),
        ("Løsningen bør ha søk.", {"section": ("3 Må-krav og bør-krav",)}, "scored"),
        ("Bidders are encouraged to visit the site.", {}, "optional"),
        ("Bidders may not visit the site.", {}, "mandatory"),
        ("Logs are kept.", {"section": ("5 Evaluation", "Annex B")}, "mandatory"),
        ("Should the site close, work stops.", {}, "mandatory"),
    ],
)
def test_the_strength_is_mandatory_unless_words_or_place_say_otherwise(text, place, expected):
    assert traits(clause(text, **place))[0].strength == expected


@pytest.mark.parametrize(
    ("headings", "codes", "expected"),
    [
        (["Kravtype"], [["A"], ["V"], ["AV"], ["S"]], ["mandatory", "scored", "mandatory", "mandatory"]),
        (["M/S"], [["M"], ["S"], ["O"]], ["mandatory", "scored", "optional"]),
        (["Övrigt"], [["Skall-krav"], ["Börkrav"], ["B"]], ["mandatory", "scored", "mandatory"]),
        (["Ska-krav", "Bör-krav"], [["X", ""], ["", "X"]], ["mandatory", "scored"]),
    ],
)
def test_the_buyers_code_decides_for_the_whole_row(headings, codes, expected):
    cells = table(["Text", *headings], *(["Systemet ska ha sök.", *row] for row in codes))
    assert [one.strength for one, c in zip(traits(*cells), cells, strict=True) if c.cell.column == 1] == expected


@pytest.mark.parametrize(
    ("text", "section", "type", "expected"),
    [
        ("Anbudet ska vara på svenska.", (), "tender_document", "bid"),
        ("Möten hålls på svenska.", ("8 Avtalsvillkor", "8.1 Språk"), "tender_document", "contract"),
        ("Priserna i anbudet är fasta.", (), "contract_terms", "contract"),
        ("Løsningen har søk.", (), "specification", "contract"),
        ("Beskriv hvordan søket virker.", (), "contract_terms", "bid"),
    ],
)
def test_the_phase_follows_words_headings_and_the_type_of_file(text, section, type, expected):
    assert traits(clause(text, section=section), type=FileType(type))[0].phase == expected
