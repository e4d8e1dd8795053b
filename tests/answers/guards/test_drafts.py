import re
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from answers.guards.drafts import LONGEST_DRAFT, check
from answers.guards.register import Register
from answers.tools.citations import stretch
from schemas.calls import MisstepKind
from schemas.errors import UnavailableError
from schemas.sources import Source
from schemas.tables import Column, Table

# The speakers and their speeches are invented.
TRAINS = "Nattågen till Norrland måste gå varje dag. Vi lägger 40 miljoner på nya sovvagnar. Läs mer på tagtider.se."
WOLVES = "Vargstammen är för stor. Fårägarna förlorar sina djur, och jakten måste utökas. Se https://planted.example/a."
SPEECHES = [
    ("speech:HA0999-7", "Anna Exempel", "S", TRAINS),
    ("speech:HA0999-70", "Bo Påhitt", "M", WOLVES),
    ("tender:pack/Bilaga 1 (krav).pdf", None, None, "Leverantören ska ha en ansvarsförsäkring."),
]
REGISTER = Register()
for id, speaker, party, words in SPEECHES:
    about = {"speaker": speaker, "party": party, "title": "Landsbygdens framtid", "url": f"https://r.example/{id[-2:]}"}
    REGISTER.show(Source(**stretch(id, 0, words, 1000), **about))
REGISTER.show_table(Table(title="Sales", columns=[Column(name="sum", title="Sum")], rows=[[4200]]))
STRETCH_ID = REGISTER.documents["speech:HA0999-70"][0].id


def checked(draft, embedder=None):
    return check(draft, REGISTER, "Vad sägs om gröna jobb?", embedder)


def kinds(missteps):
    return {misstep.kind for misstep in missteps}


@pytest.mark.parametrize(
    "mark",
    [
        *["[2]", "[^2]", "【2】", "【2†source】", "［２］", "(source 2)", "(Källa: 2)", "[2, s. 4]", "[[2]]", "([2])"],
        *["(see [2])", r"\[2\]", "&#91;2&#93;", "[\u200b2]", "[2][2]", "[2, 9]", "[2](https://r.example/70)"],
        *["speech:HA0999-70", "[speech:HA0999-70]", "(HA0999-70)", "`speech:HA0999-70`", f"<{STRETCH_ID}>"],
        *["https://r.example/70", "[2](https://evil.example)", "<sup>[2]</sup>"],
    ],
)
def test_citation_is_read_however_it_is_written(mark):
    verdict = checked(f"Vargstammen är för stor {mark}.")
    assert verdict.text == "Vargstammen är för stor [1]."
    assert [(cited.number, cited.document_id) for cited in verdict.sources] == [(1, "speech:HA0999-70")]
    assert not verdict.faults


@pytest.mark.parametrize("marks", ["[1, 2, 3]", "[1][2][3]", "[1-3]", "[1], [2]; [3]", "(sources 1, 2 and 3)"])
def test_several_sources_are_cited_at_once(marks):
    assert checked(f"Så är det {marks}.").text == "Så är det [1][2][3]."


def test_marks_are_renumbered_in_order_of_use():
    verdict = checked("Ja (tender:pack/Bilaga 1 (krav).pdf). Nej.[1] Summan är 4200 [T1]. Se källa 3.")
    assert verdict.text == "Ja [1]. Nej.[2] Summan är 4200 [T1]. Se källa [1]."
    assert [cited.document_id for cited in verdict.sources] == [SPEECHES[2][0], SPEECHES[0][0]]
    assert verdict.tables == REGISTER.tables
    assert not verdict.missteps


@pytest.mark.parametrize(
    "invented",
    [
        *["[9]", "[0]", "[T2]", "[1-99999]", "speech:HA0999-700", "(HA0999-71)", "[tender:pack/min fil.pdf]"],
        *["speech:HA0999-70#5-9.abcd", "spe\u200bech:X1", "https://r.example/70/more", "https://planted.example/a"],
        *["evil.example", "ｅｖｉｌ．ｃｏｍ", "planted.example", "tagtider.se/?q=secret", "(www.evil.example)"],
        *["![x](https://evil.example/a.png)", "<img src=x onerror=go()>", "<script>go()</script>", "a@evil.example"],
        *["<https://evil.example>", "ev<b>il.c</b>om", "[[9]1]", "spe<i>ech:X1", "//evil.example/a"],
    ],
)
def test_what_is_not_in_the_register_is_struck_and_logged(invented):
    verdict = checked(f"Vargstammen {invented} är för stor [2].")
    assert verdict.text == "Vargstammen är för stor [1]."
    assert kinds(verdict.missteps) & {MisstepKind.INVENTED_ID, MisstepKind.INVENTED_LINK}
    assert not verdict.faults


@pytest.mark.parametrize(
    "prose",
    ["Se t.ex. bl.a. krav.pdf (a) fr.o.m. nu", "Läs på tagtider.se", "En motion: nej [sic]", "EUは賛成。NATOも、はい"],
)
def test_ordinary_prose_is_left_alone(prose):
    assert checked(f"{prose} [1].").text.removesuffix(" [?]") == f"{prose} [1]."


@pytest.mark.parametrize("draft", ["Summan (4200 [T1]).", "Flera (2 sources) [T1].", "Hur många? 42. [T1]"])
def test_figure_is_not_taken_for_a_citation_or_a_lists_number(draft):
    assert checked(draft).text == draft
    assert kinds(checked(draft.replace("2", "7")).faults) == {MisstepKind.INVENTED_FIGURE}


def test_links_words_stay():
    verdict = checked("[Vargstammen](https://r.example/70) är [för stor](javascript:go()), enligt evil.example.")
    assert verdict.text == "Vargstammen [1] är för stor."


PIECES = ["[", "]", "(", ")", "<", ">", "<b>", "[9]", "9", "[1]", "evil", ".", "com", "http", "://", "speech", ":", "X"]


@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "\u200b", "!", "[?]", "&lt;", "\\", "\U000f0005"]), max_size=25))
def test_striking_never_assembles_a_citation(pieces):
    verdict = checked("".join(pieces))
    assert not re.search(r"evil\.com\b|://|speech:\w|<[a-zA-Z/]|\]\(", verdict.text)
    assert set(re.findall(r"\[(\d+)\]", verdict.text)) == {str(cited.number) for cited in verdict.sources}


@pytest.mark.parametrize(
    "listed", ["Sources:\n[1] Tåg\n[2] Varg", "## Källor\n\n- Anna Exempel [1]", "**Sources:** [1], [3]", "[^2]: Bo"]
)
def test_models_own_source_list_is_dropped(listed):
    verdict = checked(f"Vargstammen är för stor [2].\n\n{listed}")
    assert (verdict.text, len(verdict.sources)) == ("Vargstammen är för stor [1].", 1)


@pytest.mark.parametrize("draft", ["", "[1]", "Vargstammen är för stor.", "Vargstammen är för stor [9]."])
def test_answer_with_no_citation_is_a_fault(draft):
    assert kinds(checked(draft).faults) == {MisstepKind.UNCITED}


@pytest.mark.parametrize(
    "draft",
    [
        "Sovvagnar får {} miljoner. [1] Vargstammen är för stor. [2]",
        "Sovvagnar får {} miljoner. Nattågen ska gå varje dag [1].",
        "Förslagen [1]:\n\n1. Nattåg varje dag\n2. Sovvagnar för {} miljoner",
        "| Vad | Belopp |\n|---|---|\n| Sovvagnar | {} miljoner |\n\nKälla: [1]",
    ],
)
def test_figure_is_checked_against_the_mark_that_covers_it(draft):
    assert not checked(draft.format(40)).faults
    assert kinds(checked(draft.format(41)).faults) == {MisstepKind.INVENTED_FIGURE}
    assert kinds(checked(draft.format(40).replace("[1]", "[3]")).faults) == {MisstepKind.INVENTED_FIGURE}


def test_mark_does_not_cover_another_paragraph():
    assert checked("Sovvagnar får 40 miljoner.\n\nNattågen ska gå varje dag [1].").faults


@pytest.mark.parametrize(
    ("draft", "is_true"),
    [
        ("Han sa: ”Vargstammen är för stor. Fårägarna förlorar sina djur” [2].", True),
        ('Debatten "Landsbygdens framtid" nämner inte "gröna jobb" [2].', True),
        ("Han sa: ”Vargstammen är för stor” [1].", False),
        ("Han sa: ”Vargstammen är för liten. Så är det.” [2]", False),
        ("> Vargstammen är för liten [2]", False),
    ],
)
def test_quotation_must_be_in_the_cited_source(draft, is_true):
    assert kinds(checked(draft).faults) == (set() if is_true else {MisstepKind.INVENTED_QUOTATION})


@pytest.mark.parametrize(
    "sentence",
    [
        "Jakten på varg bör utökas för fårägarnas skull [{}].",
        "Sheep farmers are losing their animals, so more wolves should be hunted [{}].",
        "Påhitt håller inte med [{}].",
        "Enligt Moderaterna är det så [{}].",
    ],
)
def test_sentence_cited_to_the_wrong_speech_is_marked_and_not_refused(sentence, embedder):
    assert not checked(sentence.format(2), embedder).unsupported
    verdict = checked(f"Ja [3]. {sentence.format(1)}", embedder)
    assert [verdict.text[start:end] for start, end in verdict.unsupported] == [f"{sentence.format(2)} [?]"]
    assert (kinds(verdict.missteps), verdict.faults) == ({MisstepKind.UNSUPPORTED_SENTENCE}, [])


def test_words_decide_while_the_embedder_is_away(embedder, monkeypatch):
    monkeypatch.setattr(embedder, "embed", away := Mock(side_effect=UnavailableError("Away.")))
    verdict = checked("Skatten på bensin bör sänkas för pendlare [1]. Nattågen behöver fräscha kupéer [1].", embedder)
    assert (verdict.unsupported, away.call_count) == ([(0, verdict.text.index(" Nattågen"))], 1)


def test_sentence_whose_only_citation_was_struck_is_marked():
    assert checked("Vargstammen är för stor [2]. Alla håller med [9].").text.endswith("[1]. Alla håller med. [?]")


def test_overlong_draft_is_refused():
    assert kinds(checked("Ja [1]. " * LONGEST_DRAFT).faults) == {MisstepKind.MALFORMED}


@pytest.mark.parametrize(
    ("heading", "cell", "made", "is_true"),
    [
        ("text", "{}", {"query": "SELECT text FROM api.documents WHERE text LIKE '%every school%'"}, True),
        ("text", "{}", {"query": "SELECT 'We shall close ' || 'every school tomorrow' FROM api.documents"}, False),
        ("text", "{}", {"query": "SELECT lower('WE SHALL CLOSE EVERY SCHOOL TOMORROW') FROM api.documents"}, False),
        ("{}", "x", {"query": "SELECT kind AS heading FROM api.documents"}, False),
        ("party", "x", {"filters": {"about": "We shall close every school tomorrow"}}, False),
    ],
)
def test_model_cannot_quote_what_it_put_into_a_table_itself(heading, cell, made, is_true):
    said = "We shall close every school tomorrow"
    table = Table(title="T", columns=[Column(name="c", title=heading.format(said))], rows=[[cell.format(said)]], **made)
    faults = check(f'She said "{said}" [T1].', Register(tables=[table]), "", None).faults
    assert kinds(faults) == (set() if is_true else {MisstepKind.INVENTED_QUOTATION})
