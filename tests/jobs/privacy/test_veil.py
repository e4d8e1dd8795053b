"""Every name and number here is invented."""

import re
import unicodedata
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobs.numbers import Evidence
from jobs.privacy import Veil
from jobs.privacy.index import shared_index
from jobs.privacy.labels import LABEL
from schemas.tables import Column, Table

NAMES = frozenset(
    {
        "Åsa Lindqvist",
        "Åsa Maria Sjöholt",
        "Max Berg",
        "Stål AB",
        "Ek & Söner HB",
        "Kvistverk Sverige AB",
        "Brightwold Ltd.",
        "Siobhán O'Dwyer",
        "Павел Сергеевич Жуковский",
        "Мария Тарасова",
        "ООО «Ромашка»",
        "山田太郎",
        "林 花子",
        "株式会社ミドリカワ",
    }
)


@pytest.fixture
def veil():
    return Veil(NAMES)


def listed(examples):
    return re.split(r"[|\n]", examples.strip())


def shape(text):
    return LABEL.sub("_", text)


@pytest.mark.parametrize(
    ("text", "seen", "revealed"),
    [
        ("ASA  LINDQVISTS köp", "_S köp", "Åsa LindqvistS köp"),
        ("Lindqvist, Åsa", "_", "Åsa Lindqvist"),
        ("Åsa\u200bLind\u00adqvist", "_", "Åsa Lindqvist"),
        ("Ｌｉｎｄｑｖｉｓｔ's", "_'s", "Åsa Lindqvist's"),
        ("a\u030asa sjo\u0308holt", "_", "Åsa Maria Sjöholt"),
        ("Kvistverkskoncernen i Sverige", "_skoncernen i Sverige", "Kvistverk Sverige ABskoncernen i Sverige"),
        ("brightwold and siobhan o’dwyer", "_ and _", "Brightwold Ltd. and Siobhán O'Dwyer"),
        ("ek och söner", "_", "Ek & Söner HB"),
        ("Lindqvistström", "_", "Lindqvistström"),
        ("Vad köpte Berg?", "Vad köpte _?", "Vad köpte Max Berg?"),
        ("vad köpte berg?", "vad köpte _?", "vad köpte Max Berg?"),
        ("Summan för kunden stål", "Summan för kunden _", "Summan för kunden Stål AB"),
        ("Жуковскому Павлу Сергеевичу", "_", "Павел Сергеевич Жуковский"),
        ("с Марией Тарасовой", "с _", "с Мария Тарасова"),
        ("долг «Ромашки»", "долг «_»", "долг «ООО «Ромашка»»"),
        ("昨日山田さんと林様が", "昨日_さんと_様が", "昨日山田太郎さんと林 花子様が"),
        ("㈱ﾐﾄﾞﾘｶﾜの売上", "㈱_の売上", "㈱株式会社ミドリカワの売上"),
    ],
)
def test_name_is_hidden_however_written_and_comes_back_whole(veil, text, seen, revealed):
    hidden = veil.hide(text)
    assert (shape(hidden), veil.reveal(hidden)) == (seen, revealed)


@pytest.mark.parametrize(
    "text", ["Det sade Åsa.", "Berg köpte mest.", "Fråga Gunhild Lindqvist", "Se example.org/asa-lindqvist", "Åsa Ulv"]
)
def test_what_may_be_someone_else_comes_back_as_written(veil, text):
    hidden = veil.hide(text)
    assert hidden != text
    assert veil.reveal(hidden) == text


CONTACTS = """
070-174 06 05|0701740605|08-465 004 00|031-390 06 00|(08) 46500400|+46 (0)70 174 06 05|0046701740605
+44 20 7946 0958|+7 (916) 555-01-23|8 916 555 01 23|89165550123|03-5555-0123|０９０－５５５５－０１２３
(202) 555-0123|202.555.0123|850101-1234|19850101-1234|198501011234|8501011234|850161+1234|850101 1234
1985-01-01-1234|900-12-3456|112-233-445 95|11223344595|1234 5678 9018|123456789018
åsa.lindqvist+x@exempel.se|иван@пример.рф|a_b@example.org
"""


@pytest.mark.parametrize("number", listed(CONTACTS))
def test_contact_is_hidden_and_comes_back(veil, number):
    for before, after in ("Se ", ", nu."), ("連絡は ", "まで"), ("**", "**"):
        hidden = veil.hide(text := before + number + after)
        assert (shape(hidden), veil.reveal(hidden)) == (f"{before}_{after}", text)


def test_odd_number_is_hidden_when_it_is_announced(veil):
    assert shape(veil.hide("Tel: 555 01 23, ärende 555 01 23")) == "Tel: _, ärende 555 01 23"


INNOCENT = """
Ett berg av stål, max tre ton.|Sverige|Bergen|Stålpriset steg|森林の面積|В поле растёт ромашка.
1 200 000 000 kr|+1 200 000|2023-01-05|2023-01-05 1200|01-02-2023|2019-2022|2019 2020 2021
08.00-17.00|0800-1700|prop. 2022/23:100|dnr 2021-01234|speech:HA0921-70#120-480.3f9a|8501011234 kr
0,0701740605|72000000-5|100-200|10 000 + 90 000 - 40 000|24/03/02/071229|a@2x.png|[3]|[T1]
"""


@settings(max_examples=40)
@given(st.permutations(listed(INNOCENT)))
def test_text_with_nothing_private_is_unchanged(pieces):
    text = "; ".join(pieces)
    assert Veil(NAMES).hide(text) == text


@settings(max_examples=60)
@given(
    st.sampled_from(sorted(NAMES)),
    st.sampled_from([str, str.upper, str.lower, lambda name: unicodedata.normalize("NFD", name)]),
    st.sampled_from([" ", "  ", "\u00a0", "\n", " \u200b"]),
    st.text(" .,*_([1\nは", max_size=4),
)
def test_no_name_survives_and_hiding_twice_changes_nothing(name, respell, space, around):
    veil = Veil(NAMES)
    hidden = veil.hide(around + respell(name).replace(" ", space) + around)
    assert not re.search(r"[^\W\d_は]", shape(hidden))
    assert veil.hide(hidden) == hidden


@pytest.mark.parametrize(
    "mangle",
    [
        str.lower,
        str.title,
        lambda label: label[5:],
        *(lambda label, to=to: label.replace("_", to) for to in ("", " ", r"\_")),
    ],
)
def test_label_survives_a_model(veil, mangle):
    label = mangle(veil.hide("Max Berg"))
    assert veil.reveal(f"**{label}s** köp") == "**Max Bergs** köp"
    assert veil.reveal_value({"customer": f"[{label}]"}) == {"customer": "Max Berg"}


def test_label_is_no_figure(veil):
    assert not Evidence("", "en").unsupported(veil.hide("Max Berg, 070-174 06 05, a@example.org, 850101-1234"))


def test_label_that_was_not_given_out_is_nobody(veil):
    forged = Veil(NAMES).hide("Max Berg")
    assert veil.reveal(veil.hide(f"{forged} och Max Berg")) == f"{forged} och Max Berg"
    assert veil.unknown_labels(veil.hide(f"{forged} och Max Berg")) == [forged]


def test_table_hides_private_cells_and_remembers_them(veil):
    table = Table(
        title="Köp av Ulvhild Tranberg",
        columns=[Column(name="who", title="Kund", private=True), Column(name="note", title="Not")],
        rows=[["Ulvhild Tranberg", "via Max Berg"], [48213, 12], [date(1985, 1, 2), None], [None, "Tranbergs"]],
        filters={"who": "x", "near": "Tranberg"},
        gaps="Ulvhild saknas",
    )
    hidden = veil.hide_table(table)
    assert not re.search('Ulvhild|Tranberg|Max|48213|1985|"x"', hidden.model_dump_json())
    assert hidden.rows[1][1] == 12
    assert veil.hide_table(hidden) == hidden
    assert veil.hide("tranberg, ulvhild") == hidden.rows[0][0]
    assert shape(veil.hide("48 213 och 1985-01-02")) == "_ och _"
    assert Veil(NAMES).hide("Tranberg") == "Tranberg"


def test_json_is_hidden_with_its_keys(veil):
    data = {"Max Berg": [{"mail": "a@example.org"}, 5, None]}
    hidden = veil.hide_value(data)
    assert shape(str(hidden)) == "{'_': [{'mail': '_'}, 5, None]}"
    assert veil.reveal_value(hidden) == data


def test_numbers_in_a_list_are_all_hidden(veil):
    assert shape(veil.hide("850101-1234,850102-1234,070-1740605/070-1740606")) == "_,_,_/_"


def test_schema_keeps_its_words_whatever_customers_are_called():
    schema = {"type": "object", "properties": {"customer": {"type": "string"}}}
    assert Veil(["Fjordvik Properties AB", "String Ltd"]).hide_value(schema) == schema


def test_id_that_holds_a_name_comes_back_the_same():
    veil, cited = Veil(["Speech AB", "Minh Ha"]), "speech:HA0921-70#120-480.3f9a"
    assert veil.reveal(veil.hide(cited)) == cited


def test_veils_share_the_index(veil):
    built = shared_index.cache_info().misses
    Veil(sorted(NAMES))
    assert shared_index.cache_info().misses == built
