"""The steps that go with `prepare`. See store/riders.py."""

from ray_cluster.riders.stories import Stories
from ray_cluster.riders.tenders import Tenders
from store.riders import Rider

# Stories come last, since other workers wait from then until the transaction ends.
RIDERS: tuple[type[Rider], ...] = (Tenders, Stories)
