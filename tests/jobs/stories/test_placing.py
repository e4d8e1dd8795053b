"""The choice of story, given how alike the articles are. An article is a letter, and a story a number."""

from datetime import UTC, datetime

import pytest

from jobs.stories.placing import Placer
from schemas.stories import Article, Lead, Sketch


def article(id, story=None):
    return Article(id, ord(id), story, datetime(2024, 1, 1, tzinfo=UTC), Sketch("", None, "en", None, [], [], [], []))


def place(known, new, **likeness):
    def alike(one, other):
        return likeness.get("".join(sorted(one.id + other.id)), 0.1)

    stored, newcomers = ([article(*item) for item in some.items()] for some in (known, new))
    leads = [Lead(a.number, a.story) for a in stored] + [Lead(a.number, None) for a in newcomers]
    placement = Placer(stored, alike).place(newcomers, {a.number: leads for a in newcomers})
    return {chr(number): story for number, story in placement.stories.items()}, placement.merges


def test_an_article_joins_the_story_that_fits_best():
    assert place({"a": 1, "b": 2}, {"x": None}, ax=1.1, bx=1.3) == ({"x": 2}, {})


def test_a_lead_to_a_story_that_has_just_been_emptied_is_passed_over():
    assert Placer([], min).place([article("x")], {ord("x"): [Lead(1, 1)]}).stories == {ord("x"): ord("x")}


def test_a_chain_of_pairs_is_no_story():
    stories, _ = place({"a": 1}, dict.fromkeys("xy"), ax=1.2, xy=1.2)
    assert stories == {"x": 1, "y": ord("y")}


def test_a_bridge_merges_two_stories_under_the_older_id():
    assert place({"a": 1, "b": 2}, dict.fromkeys("wx"), ab=0.8, bw=2, aw=0.8, ax=1.3, bx=1.5, wx=1.5) == (
        {"w": 1, "x": 1},
        {2: 1},
    )


@pytest.mark.parametrize(("between", "bridge"), [(0.3, 1.9), (0.8, 1.05)], ids=["round-up", "weak bridge"])
def test_stories_merge_only_on_strong_evidence(between, bridge):
    assert place({"a": 1, "b": 2}, {"x": None}, ab=between, ax=2, bx=bridge) == ({"x": 1}, {})


@pytest.mark.parametrize(("own", "other", "story"), [(0.8, 1.1, 1), (0.5, 1.1, 2), (0.5, 0.5, ord("x"))])
def test_an_edited_article_stays_while_it_nearly_fits(own, other, story):
    assert place({"a": 1, "b": 2}, {"x": 1}, ax=own, bx=other) == ({"x": story}, {})


def test_an_edit_can_merge_its_own_story_into_an_older_one():
    assert place({"a": 1, "b": 2}, {"x": 2}, ab=0.9, ax=1.5, bx=1.2) == ({"x": 1}, {2: 1})
