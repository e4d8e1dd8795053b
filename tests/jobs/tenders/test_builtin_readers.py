"""All texts here are invented."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.tender_quality import Labels, Score, embedding_with, read_builtin
from jobs.tenders.builtin import BuiltinReaders
from jobs.tenders.windows import Window
from schemas.papers import Cell, Clause, Form
from schemas.results import Span
from schemas.tenders import FileType


def clause(text, form=Form.SENTENCE, **place):
    return Clause(Span(0, len(text)), text, form, place.pop("paragraph", hash(text)), **place)


def item(text, lead_in=None, **place):
    return clause(text, Form.ITEM, lead_in=lead_in, **place)


def table(headings, *rows, **place):
    return [
        clause(text, cell=Cell(1, row, column, heading), **place)
        for row, texts in enumerate([headings, *rows], 1)
        for column, (heading, text) in enumerate(zip(headings, texts, strict=True), 1)
        if text
    ]


def found(*texts, by=None, language="sv", type=FileType.TENDER_DOCUMENT, builtin=None, vectors=None):
    clauses = [clause(text) if isinstance(text, str) else text for text in texts]
    readers = (builtin or BuiltinReaders(None)).for_paper(clauses, language, type, vectors or {})
    window = Window(clauses, range(len(clauses)), type)
    positions = {at for reader in readers if by in (None, reader.name) for at in asyncio.run(reader.read(window)).found}
    return [clauses[at].text for at in sorted(positions)]


@pytest.fixture(scope="module")
def embed(embedder):
    known, fresh = {}, embedding_with(embedder)

    def embed(texts):
        new = [text for text in texts if text not in known]
        known.update(zip(new, fresh(new), strict=True))
        return np.array([known[text] for text in texts])

    return embed


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sv", "Chauffören ska kunna legitimera sig."),
        ("sv", "Kemikalier får under inga omständigheter hällas i avloppet."),
        ("sv", "Observera att priset inte får villkoras."),
        ("sv", "Bifoga ett intyg från banken."),
        ("sv", "Erfarenhet av snöröjning är meriterande."),
        ("sv", "Entreprenören för dagbok."),
        ("sv", "Priserna är fasta till årsskiftet."),
        ("sv", "Samordna transporterna mellan skolorna"),
        ("sv", "Du lär upp de nya på avdelningen så att de kan ta över."),
        ("sv", "Vid sen leverans utgår vite."),
        ("sv", "Till beställaren ska en rapport skickas."),
        ("sv", "På begäran av beställaren ska leverantören byta förare."),
        ("sv", "Beställaren ska underrättas om varje olycka."),
        ("sv", "Beställaren godtar inte delleveranser."),
        ("sv", "Beställaren tecknar avtalet och bilagorna ska då vara ifyllda."),
        ("sv", "Ersättare ska utses, annars kan beställaren välja en."),
        ("sv", "Utrustning för att lyfta patienter ska finnas."),
        ("sv", "Uppgift om hur varan används ska medfölja."),
        ("sv", "The supplier shall label all of the boxes."),
        ("no", "Løsningen har støtte for nynorsk."),
        ("nb", "Tilbyder må oppgi to referanser."),
        ("da", "Tilbudsgiver skal vedlægge en erklæring."),
        ("en", "Deliveries may not be left unattended."),
        ("en", "The policy names the Buyer as an additional insured."),
    ],
)
def test_wording_finds_what_binds_the_supplier(language, text):
    assert found(text, by="wording", language=language) == [text]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sv", "Beställaren ska betala inom 30 dagar."),
        ("sv", "Efter beslutet ska den upphandlande myndigheten meddela leverantörerna."),
        ("sv", "Leverantören har rätt till ränta."),
        ("sv", "Leverantören behöver inte delta."),
        ("sv", "Kartan finns för att besökarna ska hitta."),
        ("sv", "Texten/frågan innehåller krav som måste uppfyllas"),
        ("sv", "I dag körs högst 40 turer."),
        ("no", "Oppdragsgiver skal stille med lokaler."),
        ("en", '"Site" shall mean the depot.'),
    ],
)
def test_no_reader_takes_what_binds_no_supplier(language, text):
    assert found(text, language=language) == []


def test_buyer_is_known_by_what_it_does_in_the_file():
    duty = "Åvatten ska utse en kontaktperson."
    assert found(duty) == [duty]
    assert found("Åvatten förbehåller sig rätten att avbryta.", duty) == []


def test_heading_counts_only_if_it_is_a_requirement_and_never_in_the_contents():
    demands = ["Fordonen ska ha alkolås", "Bifoga körschema", "Minst tre års erfarenhet"]
    contents = ["Fordonen ska ha alkolås 4", "Vad som ska bifogas anbudet ........ 7"]
    assert found(*contents, *(clause(text, Form.HEADING) for text in ["Krav på fordon", *demands])) == demands


def test_items_inherit_the_force_of_their_lead_in():
    ours, theirs = "Fakturan ska innehålla:", "Beställaren ska tillhandahålla:"
    items = item("ordernummer", ours), item("Beställare", ours), item("el och vatten", theirs)
    assert found(*items, by="structure") == ["ordernummer", "Beställare"]


def test_items_with_no_lead_in_take_the_force_of_their_heading():
    items = item("Truckkort", section=("4 Obligatoriska krav",)), item("Tre skolor", section=("1 Bakgrund",))
    assert found(*items, by="structure") == ["Truckkort"]


def test_answer_field_makes_a_requirement_of_the_paragraph_before_it():
    asked = [clause("Köket är glutenfritt.", paragraph=2), clause("Det gäller också bageriet", paragraph=2)]
    clauses = [clause("Köket byggdes om i fjol.", paragraph=1), *asked, "Ja/Nej.", "Ja krävs"]
    assert found(*clauses) == [each.text for each in asked]


def test_identical_sentences_under_their_labels_are_each_found():
    clauses = ["Krav 1", "Intyg från tidigare kund", "Krav 2", "Intyg från tidigare kund"]
    assert found(*clauses, by="structure") == ["Intyg från tidigare kund"] * 2


def test_table_gives_its_requirement_column_only():
    rows = [("K1", "Låsbar dörr", "Ska-krav", "Se vår broschyr om dörrar och lås"), ("K2", "Hjul", "Bör-krav", "")]
    assert found(*table(("Nr", "Krav", "Typ av krav", "Kommentar"), *rows), by="structure") == ["Låsbar dörr", "Hjul"]


def test_column_with_no_heading_is_read_in_a_specification():
    rows = [("Søk", "Treff i hele arkivet"), ("Språk", "Bokmål og nynorsk"), ("Kart", "Visning av alle bygg")]
    cells = table((None, None), *rows)
    assert found(*cells, language="no", type=FileType.SPECIFICATION) == [text for _, text in rows]
    assert found(*cells, language="no", type=FileType.OTHER) == []


def test_figures_are_found_by_their_limit_or_label():
    limit, label = "Lasten väger högst 750 kg.", "Sista dag för frågor"
    assert found(limit, "Bilen väger 900 kg.", label, "2031-04-02", "Utskrivet", "2031-03-01", by="figures") == [
        limit,
        label,
    ]


def test_context_takes_what_continues_a_requirement_or_stands_among_them():
    duty, more, amid = "Städaren ska låsa.", "Det gäller även förråden.", "Nycklarna förvaras i receptionen."
    assert found(duty, more, amid, "Huset har fyra våningar.", by="context") == [more, amid]
    assert found(more, amid) == []


def test_first_cell_of_a_row_is_a_heading_to_the_rest():
    rows = table((None, None), ("Bakgrund", "Två vakter slutar snart"), ("Kompetenskrav", "Godkänd som ordningsvakt"))
    assert found(*rows, by="context") == ["Godkänd som ordningsvakt"]


def test_bidders_questions_are_passed_over_and_the_answers_read():
    question, answer = "Ni skriver att bilen ska vara vit.", "Punkt 4 ändras så att färgen är valfri."
    exchange = ["Fråga 1", question, "Måste den det?", "Svar:", answer]
    assert found(*exchange, type=FileType.QUESTIONS_AND_ANSWERS) == [answer]
    rows = table(("Fråga", "Svar"), (question, answer))
    assert found(*rows, type=FileType.QUESTIONS_AND_ANSWERS) == [answer]


def test_questions_with_no_answers_are_the_buyers_whatever_the_type():
    form = ["Fråga 1", "Beskriv er beredskap.", "Svar:", "Fråga 2", "Ange ert lager.", "Svar:"]
    assert found(*form, type=FileType.QUESTIONS_AND_ANSWERS) == [form[1], form[4]]


def test_language_with_no_word_lists_is_read_by_structure_and_figures():
    lead_in, limit = "Dem Angebot sind beizufügen:", "Die Lieferung wiegt nicht mehr als 25 kg je Paket."
    clauses = ["Die Stadt liegt am Fluss.", item("Handelsregisterauszug", lead_in), limit, "Frist:", "02.04.2031"]
    assert found(*clauses, language="de") == ["Handelsregisterauszug", limit, "Frist:"]


@pytest.mark.parametrize("stretch", [0, 5], ids=["as it is", "with all its vectors alike"])
def test_meaning_needs_no_keyword_whatever_the_models_scale(embed, stretch):
    def model(texts):
        vectors = embed(texts)
        vectors = np.hstack([vectors, np.full((len(texts), 1), stretch, np.float32)])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    texts = [
        "Der Auftragnehmer behebt Mängel auf eigene Kosten.",
        "Die Stadt hat rund 30 000 Einwohner und zwei Häfen.",
    ]
    vectors = dict(enumerate(model(texts).astype(np.float16)))
    assert found(*texts, by="meaning", language="de", builtin=BuiltinReaders(model), vectors=vectors) == texts[:1]


def test_examples_are_embedded_once_for_all_threads(embed):
    calls, text = [], "Leverantören rapporterar avvikelser varje vecka."
    builtin = BuiltinReaders(lambda texts: calls.append(texts) or embed(texts))
    vectors = {0: embed([text])[0].astype(np.float16)}
    assert not calls
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: found(text, by="meaning", builtin=builtin, vectors=vectors), range(4)))
    assert (len(calls), results) == (1, [[text]] * 4)


def test_reader_answers_only_for_its_window():
    clauses = [clause(f"Port {number} ska vara låst.") for number in range(4)]
    readers = BuiltinReaders(None).for_paper(clauses, "sv", FileType.OTHER, {})
    assert [reader.name for reader in readers] == ["wording", "structure", "meaning", "figures", "context"]
    assert asyncio.run(readers[0].read(Window(clauses, range(1, 3), FileType.OTHER))).found == {1: None, 2: None}


def test_recipe_is_known_without_numpy():
    check = "import sys; from jobs.tenders.builtin import RECIPE; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_real_swedish_call_offs_keep_their_recall_and_precision(real_data, embed):
    total = Score()
    for pack in ("sv-botkyrka", "sv-dalarna"):
        labels = Labels(real_data / "tenders", pack)
        total += labels.score(read_builtin(labels.paths.values(), embed)[0])
    assert total.recall >= 0.95
    assert total.precision >= 0.85
    assert total.holding_two <= 0.02 * total.labelled


def test_short_duty_in_another_language_than_the_files_is_found():
    assert found("Taket ska målas.", language="en") == ["Taket ska målas."]
    assert found("Roofs must drain.", language="sv") == ["Roofs must drain."]


@pytest.mark.parametrize("label", ["Vite", "Försäkring", "Betalningsvillkor"])
def test_term_that_is_only_a_label_and_a_figure_is_found(label):
    assert found(label, "30 kr", by="figures") == [label]


def test_heading_of_the_column_for_codes_is_no_requirement():
    assert found(*table(["Krav", "Ska/Bör"], ["Stöd för BankID", "Ska"])) == ["Stöd för BankID"]
