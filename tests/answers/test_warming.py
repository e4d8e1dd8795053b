"""What the HTTP service does ahead of its first question."""

from answers.builtin.closeness import _yardstick
from answers.resources import Resources
from answers.warming import warming_steps
from jobs.summary.language import _load
from schemas.settings import Settings
from store.pool import Pool


def test_warming_leaves_the_dictionaries_and_the_yardstick_at_hand(database_url, send, embedder):
    _yardstick.cache_clear()
    _load.cache_clear()
    with Pool(database_url) as pool:
        for step in warming_steps(Resources(Settings(database_url=database_url), pool, embedder)):
            step()
    loads = _load.cache_info().misses
    assert all(_load(code).has_dictionary for code in ("sv", "en"))
    assert _load.cache_info().misses == loads
    assert len(_yardstick.cache) == 1
