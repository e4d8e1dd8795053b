"""Whether the originals that a sentence cites bear it out. benchmarks/support.py measures the thresholds."""

from collections.abc import Sequence

from jobs.embedding.embedder import Embedder
from jobs.support.meaning import Meaning
from jobs.support.original import Original, Passages
from jobs.support.overlap import Overlap
from jobs.support.speakers import is_misattributed, without_attribution

__all__ = ["Original", "Passages", "Support"]

FEWEST_WORDS = 3
# Shares of a sentence's words.
SURE_SHARE, LEAST_SHARE, RIVAL_SHARE_LEAD = 0.65, 0.1, 0.3
# A fit is a cosine plus a weighted share.
SHARE_WEIGHT, LEAST_FIT, LEAST_TRANSLATED_FIT, RIVAL_FIT_LEAD, SURE_FIT = 0.6, 0.48, 0.38, 0.04, 0.9
MOST_RIVALS = 7


class Support:
    """For one answer, in `language`. `shown` is all that its writer saw.

    Speeches in one debate are so alike that a wrong one often fits well. It shows in that a rival fits better.
    """

    def __init__(self, shown: Sequence[Original], language: str, embedder: Embedder | None) -> None:
        self._shown, self._language = shown, language
        self._overlap, self._meaning = Overlap(shown, language), Meaning(embedder) if embedder else None

    def bears_out(self, sentence: str, cited: Sequence[int]) -> bool:
        """Names decide first, then words, and only then meaning. What cannot be judged is let stand."""
        originals = [self._shown[place] for place in cited]
        if is_misattributed(sentence, originals, self._shown):
            return False
        said = without_attribution(sentence, originals)
        if len(stems := self._overlap.stems(said)) < FEWEST_WORDS:
            return True
        share, shares = self._overlap.shares(stems, cited)
        is_translated = any(original.language != self._language for original in originals)
        if not is_translated and max(shares) - share >= RIVAL_SHARE_LEAD:
            return False
        if share >= SURE_SHARE:
            return True
        fits = self._fits(said, dict.fromkeys(cited, share))
        if not self._meaning or len(fits) < len(cited):
            return is_translated or share >= LEAST_SHARE
        best = max(fits, key=fits.__getitem__)
        rivals = self._fits(said, self._rivals(cited, shares)).values()
        least = LEAST_TRANSLATED_FIT if is_translated else LEAST_FIT
        lacking = min(SURE_FIT, max([least, *(fit - RIVAL_FIT_LEAD for fit in rivals)])) - fits[best]
        return lacking <= 0 or self._meaning.closer_look(said, self._shown[best]) >= lacking

    def _rivals(self, cited: Sequence[int], shares: list[float]) -> dict[int, float]:
        """With their shares. Speakers repeat themselves, so their own other speeches are no rivals."""
        speakers, titles = {self._shown[p].speaker for p in cited} - {""}, {self._shown[p].title for p in cited}
        rivals = [place for place, one in enumerate(self._shown) if place not in cited and one.speaker not in speakers]
        rivals.sort(key=lambda place: (self._shown[place].title in titles, shares[place]), reverse=True)
        return {place: shares[place] for place in rivals[:MOST_RIVALS]}

    def _fits(self, said: str, shares: dict[int, float]) -> dict[int, float]:
        """Of those originals whose meaning is known."""
        cosines = {place: self._meaning.nearness(said, self._shown[place]) for place in shares} if self._meaning else {}
        return {place: cosine + SHARE_WEIGHT * shares[place] for place, cosine in cosines.items() if cosine is not None}
