"""Whether the originals that a sentence cites bear it out. benchmarks/support.py measures the thresholds."""

from collections.abc import Sequence

from jobs.embedding.embedder import Embedder
from jobs.support.meaning import Meaning
from jobs.support.original import Original
from jobs.support.overlap import Overlap
from jobs.support.speakers import is_misattributed, without_attribution

__all__ = ["Original", "Support"]

FEWEST_WORDS = 3
SURE_SHARE = 0.65
LEAST_SHARE = 0.3
RIVAL_LEAD = 0.25
LEAST_NEARNESS = 0.62
LEAST_NEARNESS_TRANSLATED = 0.55
SHARE_WEIGHT = 0.4


class Support:
    """For one answer, in `language`. `shown` is all that its writer saw."""

    def __init__(self, shown: Sequence[Original], language: str, embedder: Embedder | None) -> None:
        self._shown, self._language = shown, language
        self._overlap, self._meaning = Overlap(shown, language), embedder and Meaning(embedder)

    def bears_out(self, sentence: str, places: Sequence[int]) -> bool:
        """Names decide first, then words, and only then meaning. What cannot be judged is let stand."""
        cited = [self._shown[place] for place in places]
        if is_misattributed(sentence, cited, self._shown):
            return False
        said = without_attribution(sentence)
        if len(stems := self._overlap.stems(said)) < FEWEST_WORDS:
            return True
        share, best_share = self._overlap.shares(stems, places)
        is_translated = any(original.language != self._language for original in cited)
        if not is_translated and best_share - share >= RIVAL_LEAD:
            return False
        if share >= SURE_SHARE:
            return True
        if not self._meaning or (nearness := self._meaning.nearness(said, cited)) is None:
            return is_translated or share >= LEAST_SHARE
        return nearness + SHARE_WEIGHT * share >= (LEAST_NEARNESS_TRANSLATED if is_translated else LEAST_NEARNESS)
