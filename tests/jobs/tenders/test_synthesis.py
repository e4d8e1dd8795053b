import pytest

from jobs.tenders.synthesis import synthesise
from jobs.tenders.traits import describe
from schemas.papers import Cell, Clause, Form
from schemas.results import Span
from schemas.tenders import FileType, PackClause

TYPES = {
    "tender": FileType.TENDER_DOCUMENT,
    "terms": FileType.CONTRACT_TERMS,
    "bilaga 2": FileType.SPECIFICATION,
    "questions": FileType.QUESTIONS_AND_ANSWERS,
    "amendment": FileType.AMENDMENT,
    "form": FileType.OTHER,
}


def stored(file, lines, language):
    """A line is a text, or a text and its place. Ids are as in terms:0."""
    lines = [(line, {}) if isinstance(line, str) else line for line in lines]
    clauses = [Clause(Span(0, 0), text, Form.SENTENCE, at, **place) for at, (text, place) in enumerate(lines)]
    for at, (c, t) in enumerate(zip(clauses, describe(clauses, language, TYPES[file], {"other": ""}), strict=True)):
        place = (f"{file}:{at}", "pack", file, file, at, None, " > ".join(c.section), c.number, c.lead_in, 0, 0)
        traits = (t.category, t.strength, t.phase, t.amounts, t.dates)
        yield PackClause(*place, c.text, *traits, ("wording",), "builtin", paragraph=at, cell=c.cell)


def pack(language="sv", **files):
    named = {name.replace("_", " "): lines for name, lines in files.items()}
    return synthesise([clause for name, lines in named.items() for clause in stored(name, lines, language)], TYPES)


def under(heading, text):
    return text, {"section": tuple(heading.split(" > "))}


def table(*rows):
    return [
        (text, {"cell": Cell(1, row, column)})
        for row, texts in enumerate(rows, 1)
        for column, text in enumerate(texts, 1)
        if text
    ]


def values(notes):
    return [note.value for note in notes]


def test_deadlines_come_once_each_in_date_order():
    lines = [
        "Frågor ställs senast sex dagar före sista anbudsdag.",
        "Avtalsstart är den 1 juni.",
        *table(["Sista anbudsdag", "2027-03-01 23:59"], ["Visning", "3 februari 2027"]),
        "Systemet ska läsa ärenden från 2019-05-01.",
        "Leverantören ska följa förordningen av den 27 april 2016.",
    ]
    deadlines = pack(tender=lines, questions=["Fråga 1: Kan ni vänta till 2027-04-01?", "Svar: Nej."]).deadlines
    assert values(deadlines) == ["2027-02-03", "2027-03-01T23:59", "1 juni", "sex dagar"]
    assert deadlines[1].text == "Sista anbudsdag"


def test_attachments_are_named():
    lines = [
        "Bifoga CV och registreringsbevis.",
        ("Ifylld bilaga 3", {"lead_in": "Till anbudet ska bifogas:"}),
        "Tenderers shall submit a staffing plan.",
        "Intyg behöver inte bifogas anbudet.",
        "Anbud lämnas på svenska.",
    ]
    found = pack(tender=lines, terms=["Tidrapport ska bifogas fakturan."]).attachments
    assert values(found) == ["CV; registreringsbevis", "Ifylld bilaga 3", "staffing plan"]


def test_penalties_and_insurance_are_listed_with_their_sums():
    lines = [
        "Vite utgår med 1 % per vecka i högst tio veckor, dock lägst 5 000 kr.",
        under("9 Försäkring", "Beloppet ska vara minst 10 MSEK."),
        "Timpriset är högst 900 kr.",
    ]
    synthesis = pack(terms=lines)
    assert (values(synthesis.penalties), values(synthesis.insurance)) == (["1 %; 5 000 kr"], ["10 MSEK"])


@pytest.mark.parametrize(
    ("language", "one", "other", "expected"),
    [
        ("sv", "Ansvarsförsäkring om 10 MSEK krävs.", "Försäkringsbeloppet är lägst 5 000 000 kronor.", "insurance"),
        ("sv", "Anbud ska ha inkommit senast 2027-03-01.", "Sista anbudsdag är 8 mars 2027.", "deadline for bids"),
        ("sv", "Sista anbudsdag är 2027-03-01 kl. 12.", "Sista anbudsdag: 2027-03-01 23:59", "deadline for bids"),
        ("sv", "Anbudet ska vara giltigt i 90 dagar.", "Anbudet är bindande i sex månader.", "validity of the bid"),
        ("sv", "Vid försening utgår vite med 1 %.", "Vitet är två procent per påbörjad vecka.", "penalty (delay)"),
        ("sv", "Sista anbudsdag är 2027-03-01.", "Anbudstiden förlängs till den 8 mars.", "deadline for bids"),
        ("no", "Betalingsfristen er 30 dager.", "Faktura forfaller etter 45 dager.", "payment period"),
        ("en", "Questions are due by 1 March 2027.", "Send questions until March 3, 2027.", "deadline for questions"),
        ("en", "Logs are kept online for 90 days.", "Logs are kept online for 1 year.", "Logs are kept online for …."),
    ],
)
def test_different_figures_for_one_thing_conflict(language, one, other, expected):
    (conflict,) = pack(language, tender=[one], terms=[other]).conflicts
    assert (conflict.subject, [place.id for place in conflict.places]) == (expected, ["tender:0", "terms:0"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Försäkring om 10 MSEK krävs.", "Försäkringen ska täcka tio miljoner kronor."),
        ("Försäkring om 10 MSEK per skada krävs.", "Försäkringen ska täcka 20 MSEK per år."),
        ("Försäkring om 10 MSEK krävs.", "Försäkringens självrisk är högst 50 000 kr."),
        ("Sista anbudsdag är 2027-03-01.", "Anbud ska ha inkommit senast 1 mars 2027 kl. 12."),
        ("Sista anbudsdag är 2027-03-01.", "Frågor om anbudet ställs senast 2027-02-20."),
        ("Anbudet ska vara giltigt i 90 dagar.", "Anbudet är bindande i tre månader."),
        ("Vid försening utgår vite med 5 000 kr.", "Vid sekretessbrott utgår vite med 50 000 kr."),
        ("Vid försening utgår vite med 1 %.", "Förseningsvitet är högst 10 %."),
        ("För delområde 1 krävs en omsättning på 5 MSEK.", "För delområde 2 krävs en omsättning på 9 MSEK."),
        ("Avtalet gäller från 2027-04-01.", "Avtalet gäller till och med 2029-03-31."),
        ("Vid försening är vitet 500 kr per dag.", "Vitet för utebliven städning är 200 kr per dag."),
        ("Fel av klass 1 ska åtgärdas inom 4 timmar.", "Fel av klass 2 ska åtgärdas inom 8 timmar."),
    ],
)
def test_the_same_value_or_another_thing_is_no_conflict(one, other):
    assert pack(tender=[one], terms=[other]).conflicts == []


def test_an_amendment_that_moves_a_date_conflicts_by_its_new_date():
    moved = "Sista anbudsdag flyttas från 2027-03-01 till 2027-03-15."
    (conflict,) = pack(tender=["Sista anbudsdag:", "2027-03-01"], amendment=[moved]).conflicts
    assert values(conflict.places) == ["2027-03-01", "2027-03-15"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("Nej.", []), ("Nej, 5 MSEK räcker inte.", []), ("Ja, 7 MSEK räcker.", [["10 MSEK", "7 MSEK"]])],
)
def test_a_proposed_figure_counts_only_when_the_buyer_gives_it(answer, expected):
    questions = ["Fråga 1: Räcker en försäkring på 5 MSEK?", f"Svar: {answer}"]
    conflicts = pack(terms=["Försäkring om 10 MSEK krävs."], questions=questions).conflicts
    assert [values(conflict.places) for conflict in conflicts] == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["Fråga 7", "Gäller det?", "Svar", "Ja."],
        ["Q7: Gäller det?", "A7: Ja."],
        ["Spørsmål nr. 7: Gäller det? Svar: Ja."],
        ["Question 7. Gäller det?", "Question 8. Och sedan?", "Answer 7. Ja."],
        [
            "7 Publik fråga",
            "Från: Dold",
            "2027-01-04 10:00",
            "Gäller det?",
            "Till:",
            "Alla",
            "Publikt svar 2027-01-05 09:00",
            "Ja.",
        ],
        ["Fråga 7: Gäller det?", "Ja."],
        [("Gäller det?", {"number": "7"}), "Ja."],
        table(["Nr", "Datum för fråga", "Fråga", "Svar"], ["7", "2027-01-04", "Gäller det?", "Ja."]),
        table(["Fråga 7", "Gäller det?"], ["Svar", "Ja."]),
    ],
)
def test_questions_are_paired_with_their_answers(lines):
    (answer,) = pack(questions=lines).answers
    assert (answer.number, answer.question, answer.answer) == ("7", "Gäller det?", "Ja.")


def test_a_file_of_no_known_type_has_answers_only_where_it_marks_them():
    assert pack(form=["Fråga 1: Har ni en miljöpolicy?", "Underskrift"]).answers == []
    assert [one.answer for one in pack(form=["Fråga 1: Gäller det?", "Svar: Ja."]).answers] == ["Ja."]


ORIGINALS = {
    "tender": [
        under("3 Anbud > 3.1 Språk", "Anbudet ska skrivas på svenska."),
        under("3 Anbud > 3.2 Form", "Anbudet ska lämnas i portalen som en enda fil."),
        under("C.2 Staff", "Staff shall be named."),
    ],
    "terms": [under("3 Pris > 3.1 Index", "Priserna justeras årligen med index.")],
    "bilaga_2": [under("3 Drift", "Driften sker i Norden."), *table(["12", "Systemet ska ha sök."])],
}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Punkt 3.1: får anbudet skrivas på engelska?", ["tender:0"]),
        ("Vilket index menas i punkt 3.1?", ["terms:0"]),
        ("Vad menas med avtalets punkt 3.1?", ["terms:0"]),
        ("Vad menas i punkterna 3.1 och 3.2 om anbudet?", ["tender:0", "tender:1"]),
        ("Gäller avsnitt 3 alla anbud?", ["tender:0", "tender:1"]),
        ("Gäller bilaga 2 punkt 3 alla anbud?", ["bilaga 2:0"]),
        ("Gäller punkt 3 i bilaga 2 alla anbud?", ["bilaga 2:0"]),
        ("Kan krav 12 strykas?", ["bilaga 2:1", "bilaga 2:2"]),
        ("Does Section C.2 apply?", ["tender:2"]),
        ("Vad betyder ”i portalen som en enda fil”?", ["tender:1"]),
        ("Gäller punkt 3.2, punkt 3?", ["tender:1"]),
        ("Räcker 3.1 procent i punkt 9.9?", []),
    ],
)
def test_an_answer_is_linked_to_the_requirements_that_are_named(question, expected):
    (answer,) = pack(**ORIGINALS, questions=[f"Fråga 1: {question}", "Svar: Ja."]).answers
    assert answer.about == expected


@pytest.mark.parametrize(("heading", "text"), [("Avsnitt", "3.2"), ("Hänvisning", "3.2"), ("Avser", "Punkt 3.2")])
def test_a_column_may_name_the_clause(heading, text):
    cells = enumerate(zip([heading, "Fråga", "Svar"], [text, "Gäller det?", "Ja."], strict=True), 1)
    row = [(text, {"cell": Cell(1, 2, column, heading)}) for column, (heading, text) in cells]
    assert pack(**ORIGINALS, questions=row).answers[0].about == ["tender:1"]


def test_an_amendment_is_an_answer_with_no_question():
    (answer,) = pack(**ORIGINALS, amendment=["Hej!", "Punkt 3.2 ska lyda:", "Anbudet lämnas per post."]).answers
    assert (answer.question, answer.answer, answer.about) == (
        "",
        "Punkt 3.2 ska lyda: Anbudet lämnas per post.",
        ["tender:1"],
    )


@pytest.mark.parametrize(
    ("other", "is_repeat"),
    [
        ("leverantören ska enligt punkt 9.1 lämna skriftlig rapport om utfört arbete inom 5 dagar", True),
        ("Leverantören ska enligt punkt 4.2 alltid lämna en skriftlig rapport om utfört arbete inom fem dagar.", True),
        ("Leverantören ska enligt punkt 4.2 lämna skriftlig rapport om utfört arbete inom tio dagar.", False),
        ("Leverantören ska inte enligt punkt 4.2 lämna skriftlig rapport om utfört arbete inom fem dagar.", False),
        ("Leverantören ska enligt punkt 4.2 lämna muntlig rapport om planerat arbete inom fem dagar.", False),
    ],
)
def test_repeats_say_the_same_in_different_files(other, is_repeat):
    one = "Leverantören ska enligt punkt 4.2 lämna skriftlig rapport om utfört arbete inom fem (5) dagar."
    assert pack(tender=[one, one], terms=[other]).repeats == [["tender:0", "tender:1", "terms:0"]] * is_repeat


def test_short_items_under_one_lead_in_are_not_repeats_of_each_other():
    lead_in = {"lead_in": "Varje faktura som skickas till kommunen ska tydligt innehålla följande uppgifter om köpet:"}
    items = [("ordernummer", lead_in), ("datum", lead_in)]
    assert pack(tender=items, terms=items).repeats == [["tender:0", "terms:0"], ["tender:1", "terms:1"]]


def test_attachment_is_listed_once_and_by_its_fullest_name():
    lines = [
        "Skiljer sig arbetssätten åt ska olika beskrivningar bifogas anbudet.",
        "Bifoga beskrivning av arbetssättet, högst två sidor.",
        "Anbudsgivaren ska bifoga bilaga 3.",
        "Bifoga ifylld bilaga 3.",
    ]
    found = pack(questions=["Ja, det går bra att bifoga sådant i anbudet."], tender=lines).attachments
    assert values(found) == ["beskrivning av arbetssättet", "bilaga 3"]


def test_event_that_is_over_is_no_deadline():
    lines = ["Den 1 december var sista dag för ansökan.", "Sista anbudsdag är 2027-03-01."]
    assert values(pack(tender=lines).deadlines) == ["2027-03-01"]


def test_warranties_and_delivery_times_are_compared_however_they_are_worded():
    tender = ["The warranty period shall be 24 months.", "Goods shall be delivered within 10 days."]
    terms = ["The Supplier shall give a warranty of 12 months.", "The Supplier shall deliver within 14 days."]
    conflicts = pack("en", tender=tender, terms=terms).conflicts
    assert [conflict.subject for conflict in conflicts] == ["warranty period", "delivery time"]
