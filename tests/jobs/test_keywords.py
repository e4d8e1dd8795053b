"""Keywords and built-in summaries of invented articles."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobs.keywords.choice import find_keywords
from jobs.keywords.keys import key_of
from jobs.summary.news import summarise_article
from jobs.summary.report import find_report
from schemas.kinds import Kind
from schemas.results import Document


def gist(language, title, text):
    document = Document("article:1", Kind.ARTICLE, title, text, language, None, None, {})
    report = find_report(text)
    keywords = [found.keyword for found in find_keywords(document, report)]
    return keywords, summarise_article(document, report, keywords)


@pytest.mark.parametrize(
    ("language", "title", "text", "wanted", "unwanted"),
    [
        (
            "sv",
            "Riksbanken höjer styrräntan",
            "Inflationen biter sig fast, säger Riksbankens chef Alva Exempelsson vid Lunds universitet. "
            "Exempelssons besked oroar USA:s börser och Zorvex ägare.\n\nFoto: Bo Låtsasson/TT",
            {"Riksbanken", "styrränta", "inflation", "Alva Exempelsson", "Lunds universitet", "USA", "Zorvex"},
            {"Riksbankens", "riksbank", "Exempelsson", "Exempelssons", "Inflationen", "Bo Låtsasson", "höjer"},
        ),
        ("sv", "Oro", "Norges Ola Påhitt kom.", {"Norge", "Ola Påhitt"}, set()),
        ("sv", "Hamas svarar på Kinas förslag", "Mötet hålls i Paris.", {"Hamas", "Kina", "Paris"}, {"Mötet"}),
        (
            "en",
            "Bank of England Holds Interest Rates As Prices Climb",
            "LONDON (AP) -- The Bank of England held interest rates on Monday. Ohio Gov. Ann B. Madeup said that "
            "interest rates hurt sales of the iPhone. But Madeup's critics in New York disagree.",
            {"Bank of England", "interest rate", "Ann Madeup", "Ohio", "iPhone", "New York"},
            {"Madeup", "Monday", "Holds", "Prices Climb", "AP", "England", "rate"},
        ),
        (
            "ja",
            "円安進行、日本銀行が利上げを検討",
            "日本銀行の山田太郎総裁は円安への懸念を示した。山田氏はﾄﾖﾀとＮＨＫにも触れ、アン・メイダップ氏と会談した。",
            {"円安", "日本銀行", "利上げ", "山田太郎", "トヨタ", "NHK", "アン・メイダップ"},
            {"日本", "銀行", "山田", "検討", "総裁", "会談"},
        ),
        ("en", "大阪府で半導体の工場", "大阪府で半導体の工場", {"大阪府", "半導体"}, set()),
        ("pt", "Greve atinge Lisboa", "A greve continua, disse Ana Inventada.", {"Lisboa", "Ana Inventada"}, {"disse"}),
    ],
)
def test_keywords_are_whole_names_and_terms_in_their_base_form(language, title, text, wanted, unwanted):
    keywords = set(gist(language, title, text)[0])
    assert wanted <= keywords
    assert not unwanted & keywords
    assert len(keywords) <= 10


def test_key_ignores_case_width_and_foreign_accents_but_not_swedish_letters():
    assert list(map(key_of, ["ＮＨＫ", "ﾄﾖﾀ", "Mbappé", "F.B.I.", " Åre  By"])) == [
        "nhk",
        "トヨタ",
        "mbappe",
        "fbi",
        "åre by",
    ]


@pytest.mark.parametrize(
    ("language", "text", "summary"),
    [
        (
            "sv",
            "Bron stängs\n\nBron i dimma på morgonen. Foto: Bo Låtsasson/TT\n\nAv Alva Exempel\n"
            "Bron över Sagoån stängs i tre veckor.\n\nDela artikeln på Facebook.\n\n"
            "Trafiken leds om genom centrum. Läs mer",
            "Bron över Sagoån stängs i tre veckor. Trafiken leds om genom centrum.",
        ),
        (
            "en",
            "By Ann Madeup\n\nDENVER — The bridge will close for three weeks. Traffic is to be […]\n\n"
            "The post Bron stängs appeared first on Invented News.",
            "The bridge will close for three weeks.",
        ),
        ("en", "Copyright claims have closed the bridge museum.", "Copyright claims have closed the bridge museum."),
        ("ja", "橋の様子＝架空市提供\n\n【架空共同】橋は三週間閉鎖される。続きを読む", "橋は三週間閉鎖される。"),
        ("sv", "Tre veckor utan bro för pendlarna", "Tre veckor utan bro för pendlarna"),
        ("sv", "Bron stängs", "Bron stängs"),
        ("sv", "Läs mer", "Bron stängs"),
    ],
)
def test_article_is_summarised_by_its_lead_without_the_page_around_it(language, text, summary):
    assert gist(language, "Bron stängs", text)[1].summary == summary


def test_article_that_opens_with_a_scene_also_gets_the_sentence_with_the_news():
    scene = [
        f"Rain fell on the quiet street number {n} while the neighbours slept behind their doors." for n in range(5)
    ]
    news = "The council voted to close the harbour bridge."
    summary = gist("en", "Council closes harbour bridge", " ".join([*scene, news]))[1].summary
    assert summary.startswith(scene[0])
    assert summary.endswith(news)


PIECES = "A|Ab|of|The|s|.|,|-|'s|&|・|円安|銀行|の|ｱ|🙂|Foto:|Gov.|…|1| | | |\n"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES.split("|"))))
def test_any_text_gives_distinct_keywords_and_a_summary_in_its_own_words(pieces):
    text = "".join(pieces)
    for language in ("sv", "en", "ja", "fi"):
        keywords, summary = gist(language, text[:9], text)
        assert len(set(map(key_of, keywords))) == len(keywords)
        assert summary.summary == (" ".join(span.of(text) for span in summary.sentences) or text[:9])
