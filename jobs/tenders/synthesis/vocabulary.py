"""The synthesis's word lists, which words/common.toml explains, and the stems that clauses are compared by."""

from functools import lru_cache

from jobs.tenders.traits.lexicon import REMEMBERED_TEXTS, WordFiles, spaced
from jobs.tenders.traits.vocabulary import GRAMMATICAL
from schemas.word_files import read_languages

WORDS = WordFiles(read_languages(__file__))
PATTERNS = WORDS.patterns("patterns")
TOPICS = WORDS.lexicon("topics")
IDLE_WORDS = GRAMMATICAL.union(WORDS.lists("words")["supplier"].split())
ENDINGS = "aenrst"
SHORTEST_STEM = 4
REMEMBERED_WORDS = 50_000


@lru_cache(REMEMBERED_TEXTS)
def stems(text: str) -> frozenset[str]:
    """Its words of content, less their endings."""
    return frozenset(map(_stem, set(spaced(text).split()) - IDLE_WORDS))


@lru_cache(REMEMBERED_WORDS)
def _stem(word: str) -> str:
    return word[:SHORTEST_STEM] + word[SHORTEST_STEM:].rstrip(ENDINGS)
