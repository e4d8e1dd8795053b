"""What the word files say. words/common.toml explains them."""

from pathlib import Path

from jobs.tenders.traits.lexicon import WordFiles, spaced
from jobs.tenders.traits.vocabulary import GRAMMATICAL
from schemas.tenders import FileType

WORDS = WordFiles(Path(__file__).with_name("words"))
PATTERNS = WORDS.patterns("patterns")
TOPICS = WORDS.lexicon("topics")
REVISING = (FileType.QUESTIONS_AND_ANSWERS, FileType.AMENDMENT)
ENDINGS = "aenrst"
SHORTEST_STEM = 4


def stems(text: str) -> frozenset[str]:
    """Its words of content, less their endings."""
    return frozenset(map(_stem, set(spaced(text).split()) - GRAMMATICAL))


def _stem(word: str) -> str:
    return word[:SHORTEST_STEM] + word[SHORTEST_STEM:].rstrip(ENDINGS)
