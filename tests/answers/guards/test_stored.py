"""Support by the store's own vectors. The speeches are invented."""

from unittest.mock import Mock

import pytest

from answers.guards.register import Register
from answers.guards.stored import check_with_store
from answers.resources import Resources
from answers.tools.citations import stretch
from schemas.settings import Settings
from schemas.sources import Source
from store.pool import Pool

BEES = "Biodlarna får allt mindre honung, eftersom ängarna växer igen och blommorna försvinner."
FERRY = "Färjan till ön ställs in så ofta att pendlarna inte kommer fram till sina arbeten."


@pytest.fixture
def resources(add, database_url, embedder):
    add(both=f"{BEES}\n\n{FERRY}")
    with Pool(database_url) as pool:
        yield Resources(Settings(database_url=database_url), pool, embedder)


def test_draft_is_judged_by_the_stored_vectors_of_what_was_shown_and_embedded_once(resources, embedder, monkeypatch):
    (register := Register()).show(Source(**stretch("speech:both", 0, BEES, 1000)))
    monkeypatch.setattr(embedder, "embed", embed := Mock(wraps=embedder.embed))
    true, unshown = "Beekeepers harvest less honey as flowers vanish [1].", "Cancelled ferries strand commuters [1]."
    for _ in range(2):
        assert check_with_store(true, register, "", resources).text == true
    assert [len(call.args[0]) for call in embed.call_args_list] == [1]
    assert check_with_store(f"{true} {unshown}", register, "", resources).text == f"{true} {unshown} [?]"
