"""The number guard, on invented tables and sources."""

from datetime import date
from decimal import Decimal

import pytest

from answers.guards.claims import Claim
from answers.guards.figures.checking import figure_missteps
from answers.guards.figures.notes import missing_notes
from schemas.sources import Source
from schemas.tables import Column, Table

QUARTER = {"since": date(2024, 1, 1), "until": date(2024, 3, 31)}


def table(columns, rows, **rest):
    named = [
        Column(name=name, title=name.title(), unit=unit or None)
        for name, _, unit in (c.partition(":") for c in columns)
    ]
    return Table(title="Sales", columns=named, rows=rows, **rest)


REGIONS = table(
    ["region", "revenue:tkr", "orders", "change:%"],
    [["North", Decimal(4215), 50, -5.2], ["South", 1830, 40, 7.5], ["Москва", 900, 17, 1.0], ["東京", 2000, 12, 0.5]],
    totals=[None, 8945, 119, None],
    **QUARTER,
)
MONTHS = table(
    ["month", "store", "units"],
    [
        [date(2024, month, 1), store, month * 100 + extra]
        for month in (1, 2, 3)
        for store, extra in (("Store 12", 1), ("S", 7))
    ],
    totals=[None, None, 1224],
    **QUARTER,
)
SPEECH = Source(
    id="speech:1#0-60",
    document_id="speech:1",
    title="Budget för 2025",
    date="2023-03-15",
    text="Anslaget till järnvägen ökar med 1,250 miljarder kronor nästa år.",
)


def cases(lines):
    rows = [line.strip().split(" ", 2) for line in lines.strip().splitlines()]
    kinds = {"ok": set(), "figure": {"invented_figure"}, "period": {"wrong_period"}, "row": {"wrong_row"}}
    return pytest.mark.parametrize(("expected", "language", "text"), [(kinds[kind], *rest) for kind, *rest in rows])


def kinds(text, language="en", question="", **cited):
    return {misstep.kind for misstep in figure_missteps(Claim(text, **cited), language, question)}


@cases("""
    ok en North had revenue of SEK 4.2 million, or 4,215 tkr.
    ok en North had 4.2 MSEK.
    ok en | North | 4,215 | 50 | -5.2% |
    ok sv Totalt blev det 8,9 mkr för fyra regioner.
    ok en North fell by 5.2% while South rose 7.5%.
    ok en The top three regions include North.
    ok en North is the largest of the 4 regions.
    ok en North led with 50 orders among 4 regions.
    ok ja 東京の売上は200万クローナでした。
    figure en North had SEK 4,215.
    figure en North had SEK 4.2 billion.
    figure en North had $4.2 million.
    figure en North had 50% of the orders.
    figure en North rose 5.2%.
    figure en North fell to 5.2%.
    figure en North had 4 orders.
    figure en North had 2024 kronor.
""")
def test_figure_is_a_cell_in_its_unit_and_scale(expected, language, text):
    assert kinds(text, language, tables=(REGIONS,)) == expected


@cases("""
    ok en North had 50 orders and South 40.
    ok en North and South had 50 and 40 orders, respectively.
    ok en There were 50 orders in North and 40 in South.
    ok en North had 50 orders, against 40 in South.
    ok en With 50 orders, North was ahead of South.
    ok en North, ahead of South, had 50 orders.
    ok en South had fewer orders than North, at 40.
    ok en Orders totalled 119, led by North with 50.
    ok en North had 50 of the 119 orders.
    ok en North had a total of 50 orders.
    ok en North had the largest share of the total 119 orders.
    ok en North: 50 orders, 4.2 MSEK; South: 40 orders, 1.8 MSEK.
    ok en North's orders were worth SEK 4.2 million.
    ok en North led, followed by South, and there were 119 orders in all.
    ok en The largest were North (50 orders) and South (40).
    ok en The best region had 50 orders and South 40.
    ok en The best region had 50 orders, more than South.
    ok sv North och South hade 50 respektive 40 order.
    ok ru В Москве было 17 заказов.
    ok ja 東京は12件、Northは50件でした。
    row en North had 40 orders and South 50.
    row en North and South had 40 and 50 orders, respectively.
    row en There were 40 orders in North and 50 in South.
    row en With 40 orders, North was best.
    row en North was best, with 119 orders.
    row en North had 119 orders.
    row en The northern region had 40 orders.
    row en In total there were 50 orders.
    row en North's revenue was 50.
    row en | South | 4,215 | 50 |
    row sv Norths order var 40.
    row sv North och South hade 40 respektive 50 order.
    row ru Москва — 12, а North — 17.
    row ru В Москве было 12 заказов.
    row ja 東京は50件、Northは12件でした。
""")
def test_figure_belongs_to_its_row_and_column(expected, language, text):
    assert kinds(text, language, tables=(REGIONS,)) == expected


@cases("""
    ok en In Q1 2024 there were 119 orders.
    ok en There were 119 orders in the first quarter of 2024.
    ok en From January to March 2024 there were 119 orders.
    ok en Between 1 January and 31 March 2024 there were 119 orders.
    ok en From January 1, 2024 to March 31, 2024, there were 119 orders.
    ok en There were 119 orders (2024-01-01 – 2024-03-31), and there may be more.
    ok sv Under första kvartalet 2024 kom 119 order.
    ok sv Under jan–mar 2024 kom 119 order.
    ok ru В первом квартале 2024 года было 119 заказов.
    ok ru С января по март 2024 года было 119 заказов.
    ok ja 2024年第1四半期は119件でした。
    ok ja 2024年1月から3月までは119件でした。
    period en In 2024 there were 119 orders.
    period en In Q1 2023 there were 119 orders.
    period en In March there were 119 orders.
    period en From January to April 2024 there were 119 orders.
    period sv Under andra kvartalet 2024 kom 119 order.
    period sv Under första halvåret kom 119 order.
    period ru В феврале 2024 года было 119 заказов.
    period ja 2024年第2四半期は119件でした。
""")
def test_period_is_the_tables(expected, language, text):
    assert kinds(text, language, "How many in 2024?", tables=(REGIONS,)) == expected


@cases("""
    ok en In February, Store 12 sold 201 and S 207.
    ok en Store 12 rose from 101 in January to 301 in March 2024.
    ok en In March S sold 307, up from 207.
    ok en In 2024, March was best, when S sold 307.
    ok en January to March gave 1,224 units.
    ok en S sold 107, 207 and 307 in January, February and March.
    ok en S sold 107 in January, 207 in February and 307 in March.
    row en S sold 207 in January, 107 in February and 307 in March.
    row en In February, Store 12 sold 201 and S 307.
    row en January to February gave 1,224 units.
    row sv I mars sålde S 207.
    period en In April S sold 307.
    period en In March 2023 S sold 307.
    figure en S sold 12.
""")
def test_period_of_a_row_is_its_label(expected, language, text):
    assert kinds(text, language, tables=(MONTHS,)) == expected


@cases("""
    ok en On 15 March 2023 she promised 1.25 billion kronor for 2025.
    ok en She spoke on March 15.
    ok en Between 2020 and 2024 it was debated.
    figure en She promised 1,250 billion kronor.
    figure en She promised 15 new lines.
    figure en She spoke in 2020.
    figure en She promised 700 lines.
""")
def test_source_is_read_in_its_own_language_and_the_question_is_no_evidence(expected, language, text):
    assert kinds(text, language, "Were 700 lines promised between 2020 and 2024?", sources=(SPEECH,)) == expected


def test_split_year_is_a_period_that_begins_and_ends_in_its_years():
    session = REGIONS.model_copy(update={"since": date(2023, 9, 1)})
    assert not kinds("In 2023/24 there were 119 orders.", tables=(session,))
    assert kinds("In 2022/23 there were 119 orders.", tables=(session,)) == {"wrong_period"}


@pytest.mark.parametrize("text", ["North, " * 1000 + "50", "North 50, " * 100], ids=["long", "dense"])
def test_sentence_past_the_limits_is_refused(text):
    assert kinds(text, tables=(REGIONS,)) == {"malformed"}


def test_uncited_claim_states_no_figure():
    assert not kinds("Railways")
    assert kinds("Seven railways") == kinds("It was in 2024.", question="In 2024?") == {"invented_figure"}


def queried(query, text="There were 42 speeches."):
    return kinds(text, tables=(table(["party", "n"], [["S", 42]], query=query),))


@pytest.mark.parametrize(
    "value",
    [
        *("42", "4.2e1", "6*7", "'4' || '2'", "count(*)*0+42", "ascii('*')", "(chr(52)||chr(50))::int", "'42'::int"),
        *("length('abc')", "$$42$$", "0x2A", "max(42)", "greatest(count(*), 42)", "(SELECT 42)", "count(*) * 100"),
        *("CASE WHEN count(*) > 0 THEN 42 END", "coalesce(max(position), 42)", "/* x */ 42", 'count(*) AS "a", 42'),
        "(SELECT count(*) FROM generate_series(1, 42))",
    ],
)
def test_value_that_the_query_makes_up_is_no_evidence(value):
    assert queried(f"SELECT party, {value} FROM api.speeches GROUP BY 1") == {"invented_figure"}


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 'S', 42",
        "VALUES ('S', 42)",
        "SELECT * FROM (VALUES ('S', 42)) t",
        "WITH t AS (SELECT party, 42 AS n FROM api.speeches) SELECT party, n FROM t",
        "SELECT party, count(*) FROM api.speeches s JOIN api.documents d ON d.id = s.id, generate_series(1, 42)",
        "SELECT party, count(*) FROM api.speeches GROUP BY 1 UNION SELECT party, 42 FROM api.speeches",
        "SELECT party, count(*) FROM (SELECT party FROM api.speeches LIMIT 42) t GROUP BY 1",
        "SELECT party, position FROM api.speeches WHERE position = 42",
        "SELECT DISTINCT ON (party) party, 42 FROM api.speeches",
    ],
)
def test_rows_that_the_query_makes_up_are_no_evidence(query):
    assert queried(query) == {"invented_figure"}


@pytest.mark.parametrize(
    "query",
    [
        "SELECT party, count(*) FROM api.speeches WHERE position = 42 GROUP BY 1 ORDER BY 2 DESC LIMIT 42",
        "SELECT party, count(1) FILTER (WHERE position > 42) FROM api.speeches GROUP BY 1",
        "SELECT party, sum(CASE WHEN position > 42 THEN 1 ELSE 0 END) FROM api.speeches GROUP BY 1",
        "SELECT party, round(100.0 * count(*) / sum(count(*)) OVER (), 1) FROM api.speeches GROUP BY 1",
        "WITH t AS (SELECT party, count(*) n FROM api.speeches GROUP BY 1) SELECT * FROM t WHERE n > 42",
        "SELECT 'S', (SELECT count(*) FROM api.speeches WHERE party IN ('S', '42'))",
        "SELECT p, count(*) FROM api.documents, unnest(parties) p WHERE text ILIKE '%42 %' GROUP BY 1",
    ],
)
def test_true_count_passes_whatever_its_conditions_say(query):
    assert not queried(query)


@pytest.mark.parametrize(
    "condition",
    [
        "day >= '2023-01-01' AND day < '2024-01-01'",
        "day BETWEEN '2023-01-01' AND '2023-12-31'",
        "extract(year FROM day) = 2023",
    ],
)
def test_period_of_a_query_is_what_its_conditions_select(condition):
    query = f"SELECT party, count(*) FROM api.speeches WHERE {condition} GROUP BY 1"
    assert not queried(query, "S gave 42 speeches in 2023.")
    assert queried(query, "S gave 42 speeches in 2024.") == {"wrong_period"}


def test_notes_are_added_in_the_answers_language_unless_the_text_has_them():
    tables = [REGIONS.model_copy(update={"complete": False, "gaps": "Mars saknas.", "rows_left_out": True})]
    both = ["Underlaget är ofullständigt. Mars saknas.", "Några rader är utelämnade ur tabellen."]
    assert missing_notes("Det gick bra.", tables, "sv") == both
    assert missing_notes("Underlaget är inte ofullständigt.", tables, "sv") == both
    assert missing_notes("The data for March is missing.", tables, "sv") == both[1:]
    assert not missing_notes("It went well.", [REGIONS], "en")
    for language in ("sv", "en", "ru", "ja"):
        assert not missing_notes(" ".join(missing_notes("", tables, language)), tables, language)


@cases("""
    ok en The Women's March is in 119 orders.
    ok en Theresa May is in 119 orders.
    period en In March there were 119 orders.
    period en North's March orders were 50.
    period en Total March orders were 119.
""")
def test_month_that_ends_a_name_in_the_question_is_no_period(expected, language, text):
    question = "In March, were North's March orders about the Women’s March or Theresa May?"
    assert kinds(text, language, question, tables=(REGIONS,)) == expected
