"""The key that all spellings of a keyword share."""

import re
import unicodedata
from functools import lru_cache

from jobs.terms.words import fold

LETTERS = re.compile(r"[^\W\d_]+")
DOTTED = re.compile(r"\b(?:[^\W\d_]\.){2,}")
PLAIN_SIGNS = str.maketrans("’‐–", "'--")


@lru_cache(maxsize=50_000)
def key_of(keyword: str) -> str:
    """Letter case, width, foreign accents, spacing and the dots of F.B.I. make no difference."""
    plain = " ".join(unicodedata.normalize("NFKC", keyword).translate(PLAIN_SIGNS).split())
    return LETTERS.sub(lambda word: fold(word[0]), DOTTED.sub(lambda dotted: dotted[0].replace(".", ""), plain))
