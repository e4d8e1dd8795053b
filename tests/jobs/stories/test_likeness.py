"""How alike invented articles are, with the real embedder."""

from datetime import UTC, datetime, timedelta
from itertools import combinations

import numpy as np
import pytest

from jobs.embedding.batching import unit
from jobs.stories.likeness import Judge
from jobs.stories.sketching import Sketcher
from jobs.stories.words import find_roles, weigh_words
from schemas.kinds import Kind
from schemas.results import Document, Span
from schemas.stories import Article, Sample

NOTHING = Sample(0, np.zeros(0, np.int32))
FOOTER = "Thanks for reading Quillfeather, a weekly letter by Odile Marchbanks. Subscribe, or support it on Tipjar."


@pytest.fixture(scope="module")
def likenesses(embedder):
    def embed(texts, tilt):
        return unit(embedder.embed([embedder.tokenizer.encode(text) for text in texts]) + tilt)

    sketchers = {tilt: Sketcher(lambda texts, tilt=tilt: embed(texts, tilt), embedder.recipe) for tilt in (0, 0.1)}

    def likenesses(*given, feeds=None, days=0, languages=None, tilt=0):
        articles = []
        for n, (title, text) in enumerate(given):
            metadata, language = {"feed": feeds[n] if feeds else "one"}, languages[n] if languages else "en"
            document = Document("", Kind.ARTICLE, title, text, language, None, None, metadata)
            heading, body = embed([title, text], tilt)
            sketch = sketchers[tilt].sketch(document, heading, [(Span(0, len(text)), body)])
            articles.append(Article("", n, None, datetime(2024, 1, 1, tzinfo=UTC) + timedelta(n * days), sketch))
        judge = Judge(articles, lambda _: NOTHING, lambda _: NOTHING)
        return [judge.likeness(*pair) for pair in combinations(articles, 2)]

    return likenesses


def test_an_outlets_releases_stay_apart_but_two_outlets_may_disagree_on_a_figure(likenesses):
    notes = [(f"Lathe {v} released", "A new version of Lathe is out, with bug fixes.") for v in ("3.8.3", "3.8.8")]
    assert likenesses(*notes) < [1] < likenesses(*notes, feeds="ab")


def test_an_outlets_follow_up_may_have_another_figure_in_its_title(likenesses):
    text = "Firefighters are at a tyre warehouse in the port of Malmö, where a blaze began overnight."
    assert likenesses(("12,000 tyres burn in Malmö", text), ("Smoke keeps 300 pupils at home", text)) > [1]


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        (
            "{} prime minister resigns. {} stepped down on Monday.",
            ["Finland's", "Aino Korpela"],
            ["Peru's", "Rui Tavo"],
        ),
        ("{}で地震。マグニチュード{}の地震があった。津波の心配はない。", ["北海道", "6.8"], ["鹿児島県", "5.1"]),
    ],
)
def test_two_events_that_are_told_alike_are_parted_by_names_and_figures(likenesses, text, one, other):
    given = [("", text.format(*facts)) for facts in (one, other)]
    assert likenesses(*given, feeds="ab", languages=["en" if text.isascii() else "ja"] * 2) < [1]


def test_a_figure_goes_by_its_value_and_a_day_of_the_month_is_none():
    assert find_roles("", "12日、120万台を回収した。", "ja") == find_roles("", "It recalled 1.2 million.", "en") != {}


def test_a_recurring_title_is_a_new_story_each_day(likenesses):
    reports = [("Markets today", f"Shares {went} in Stockholm, led by the banks.") for went in ("rose", "fell")]
    assert likenesses(*reports, days=1) < [1] < likenesses(*reports, days=0.1)


def test_a_blogs_boilerplate_joins_no_posts(likenesses):
    subjects = ["Sourdough", "Bicycles", "Moths", "Chess", "Tides"]
    posts = [(subject, f"Some notes on {subject.lower()}. {FOOTER}") for subject in subjects]
    assert max(likenesses(*posts)) < 1 < max(likenesses(*posts, feeds="abcde"))


def test_a_model_whose_vectors_all_point_one_way_still_tells_events_apart(likenesses):
    """The tilt gives any two texts a cosine near 0.8."""
    same, *others = likenesses(
        ("Bridge closed after ship strike", "A cargo ship hit the bridge overnight, and it is closed to traffic."),
        ("Bro stängd efter fartygskrock", "Ett lastfartyg körde in i bron i natt, och den är stängd för trafik."),
        ("新しい図書館が開館", "駅前に図書館ができ、多くの市民が訪れた。"),
        feeds="abc",
        languages=["en", "sv", "ja"],
        tilt=0.1,
    )
    assert max(others) < 1 < same


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("12 000", "12,000"),
        ("7,4", "７．４"),
        ("Gotlands", "GOTLAND"),
        ("ryskt", "ryska"),
        ("ﾁﾘの地震", "地震、チリで"),
    ],
)
def test_names_and_figures_meet_however_they_are_written(one, other):
    assert weigh_words(one, "").keys() == weigh_words(other, "").keys() != set()
