"""Which story each new article joins. It must be like a story's articles on average, so no chain of pairs forms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from statistics import fmean

from jobs.stories.likeness import common_outlet
from schemas.stories import Article, Lead, Placement

COMPARED = 6  # a story's latest articles
NEARLY = 0.75  # enough for an edited article to stay, and for two stories to be merged by a third article


class Placer:
    """`known` are the latest articles of the stories that the newcomers have leads to or have been in, oldest first."""

    def __init__(self, known: Iterable[Article], likeness: Callable[[Article, Article], float]) -> None:
        self._likeness, self._placement = likeness, Placement()
        self._members: dict[int | None, list[Article]] = defaultdict(list)
        for article in known:
            self._members[article.story].append(article)

    def place(self, newcomers: Sequence[Article], leads: Mapping[int, Sequence[Lead]]) -> Placement:
        stories, merges = self._placement.stories, self._placement.merges
        for article in newcomers:
            found = (lead.story or stories.get(lead.number) for lead in leads.get(article.number, ()))
            stories[article.number] = self._place(article, {self._now(story) for story in found if story})
        return Placement({n: self._now(story) for n, story in stories.items()}, {s: self._now(s) for s in merges})

    def _place(self, article: Article, candidates: set[int]) -> int:
        links = {story: self._link([article], some) for story in sorted(candidates) if (some := self._members[story])}
        fitting = sorted((story for story in links if links[story] >= 1), key=links.__getitem__, reverse=True)
        home = self._home(article, fitting)
        for other in fitting:
            if self._now(other) != home and self._is_bridged(home, other, links[other]):
                home = self._merge(home, other)
        self._members[home].append(article)
        return home

    def _home(self, article: Article, fitting: list[int]) -> int:
        """An edited article that was alone keeps its story's id, unless it now fits another."""
        former = self._now(article.story or article.number)
        if not self._members[former]:
            return fitting[0] if fitting else former
        if self._link([article], self._members[former]) >= NEARLY:
            return former
        return fitting[0] if fitting else article.number

    def _is_bridged(self, home: int, other: int, bridge: float) -> bool:
        """A round-up is like two stories that are unlike each other, and merges nothing."""
        between = self._link(self._members[home], self._members[other])
        return between >= NEARLY and fmean([between, bridge]) >= 1

    def _merge(self, *stories: int) -> int:
        older, younger = sorted(stories)
        self._placement.merges[younger] = older
        self._members[older] += self._members.pop(younger)
        return older

    def _link(self, some: Sequence[Article], others: Sequence[Article]) -> float:
        """Halfway from the mean of the pairs to the best.

        An outlet's second article takes a new angle, so its first counts in the mean only if the two are instalments.
        """
        pairs = {pair: self._likeness(*pair) for pair in product(some[-COMPARED:], others[-COMPARED:])}
        telling = [likeness for pair, likeness in pairs.items() if not (likeness and common_outlet(*pair))]
        return (fmean(telling or pairs.values()) + max(pairs.values())) / 2

    def _now(self, story: int) -> int:
        while story in self._placement.merges:
            story = self._placement.merges[story]
        return story
