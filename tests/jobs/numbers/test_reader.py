import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs.numbers import Unit, read_figures

# One text a line, then the values that it states.
STATED = {
    "sv": """
        1 414 021 och 1\xa0500 och 2\u202f500,25 och 3'000 och 12.500 = 1414021 1500 2500.25 3000 12500
        4,800 och 3.5 = 4.8 3.5
        2,5 mdkr, 30 mkr och 40 tkr = 2.5e9 30e6 40e3
        tjugofem, Etthundrasextioen, artontusen femhundra = 25 161 18500
        tjugotva\u030a miljoner = 22e6
        tvåprocentsmålet, en 25-åring, en sexåring, 1990-talet = 2 25 6 1990
        en och en halv miljon, en halv miljard, 3 ½ miljard = 1.5e6 5e8 3.5e9
        tre komma fjorton = 3.14
        -3 grader, −2,5 %, minus ett = -3 -2.5 -1
        3–5 miljarder, mellan två och tre miljoner = 3e9 5e9 2e6 3e6
        från 2022 till 5 miljarder = 2022 5e9
        5 miljoner 2023 och 5 miljoner två år i rad = 5e6 2023 5e6 2
        2023-03-15 kl. 14:30, prop. 2022/23:100, avsnitt 3.2.1 = 2023 3 15 14 30 2022 23 100 3 2 1
        E-4 och 10-15 = 4 10 15
        ett år, en procent, en av fyra, var fjärde = 1 1 1 4 4
        en fråga, ett svar, i första hand, för det tredje, tredje land, å ena sidan =
        flera hundra miljoner, tusentals, miljoner människor, tretorn, femininum, covid-19 =
    """,
    "en": """
        1,234,567.5 and 4.800 and .08 and 1,23,456 = 1234567.5 4.8 0.08 123456
        $2.5bn, £3m, 100k, 5 m = 2.5e9 3e6 1e5 5
        one hundred and sixteen, twenty-one thousand, a million = 116 21000 1e6
        between two hundred and three hundred = 200 300
        two and a half million, 3 million and a half, half a billion = 2.5e6 3.5e6 5e8
        eighteen point o five, three quarters = 18.05 0.75
        one doctor, a $300 fee = 1 300
        One of them said no one, at this point, would ask a third party. Which one? =
    """,
    "ru": """
        2,5 тыс. человек и 3 млрд руб. = 2500 3e9
        сто сорок семь тысяч четыреста пятьдесят один = 147451
        полтора миллиона, два с половиной процента, полмиллиона = 1.5e6 2.5 5e5
        минус три целых и две сотых, трёхлетний = -3.02 3
        один из них, с одной стороны, тысячи людей, несколько миллионов =
    """,
    "ja": """
        5億1万4千6百と２．３万と１，２００円 = 500014600 23000 1200
        二〇二三年に三百二十一人 = 2023 321
        3割と六点五割と3割5分と十割 = 30 65 35 100
        前年比−５％、マイナス一点零六、▲3億円 = -5 -1.06 -3e8
        3～5万人と3万-5万人 = 3e4 5e4 3e4 5e4
        一部、四川、九州、十分に、万一、一般、統一、数十人、理由の一つ =
    """,
    "de": "1.234,5 und 4,800 und drei = 1234.5 4.8",
    "zh-Hans": "1,234.5 4,800. = 1234.5 4800",
}
CASES = [(language, *line.split("=")) for language, lines in STATED.items() for line in lines.strip().split("\n")]


@pytest.mark.parametrize(("language", "text", "values"), CASES)
def test_text_states_its_values_and_no_others(language, text, values):
    assert [figure.value for figure in read_figures(text.strip(), language)] == list(map(Decimal, values.split()))


def test_figure_has_its_place_precision_and_unit():
    text = "İ år: −1,50\xa0miljarder kronor."
    [figure] = read_figures(text, "sv")
    assert figure.text == text[figure.span.start : figure.span.end] == "−1,50\xa0miljarder"
    assert (figure.value, figure.precision, figure.unit) == (-1_500_000_000, 10_000_000, Unit.MONEY)


@given(st.integers(-(10**14), 10**14), st.sampled_from([("sv", " "), ("ru", "\u202f"), ("en", ","), ("de", ".")]))
def test_grouped_digits_read_back(number, notation):
    language, separator = notation
    assert [figure.value for figure in read_figures(f"{number:,}".replace(",", separator), language)] == [number]


def test_labelled_texts_give_their_values(real_data):
    cases = [json.loads(line) for line in (real_data / "numbers" / "cases.jsonl").read_text("utf-8").splitlines()]
    right = [[float(f.value) for f in read_figures(c["text"], c["language"])] == c["values"] for c in cases]
    assert sum(right) >= 0.97 * len(right)


@pytest.mark.parametrize(
    ("language", "text", "values"),
    [
        ("sv", "4 M€, 2,5 md€ och 4 m", [4_000_000, 2_500_000_000, 4]),
        ("de", "30 k€", [30_000]),
        ("en", "1.5e6, or 2E-2", [1_500_000, Decimal("0.02")]),
        ("en", "a3e4", [3, 4]),
        ("ja", "1億 2000万円と5万 3万", [120_000_000, 50_000, 30_000]),
        ("ja", "3万 2023年", [30_000, 2023]),
    ],
)
def test_scale_may_be_a_letter_before_a_currency_an_exponent_or_set_apart(language, text, values):
    assert [figure.value for figure in read_figures(text, language)] == values
