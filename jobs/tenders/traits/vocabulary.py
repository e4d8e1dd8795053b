"""The word lists for traits, which words/common.toml explains, and each language's number words."""

import re
from functools import lru_cache

from jobs.numbers.vocabulary import TABLES, Vocabulary
from jobs.tenders.traits.lexicon import WordFiles
from schemas.word_files import language_code, read_languages

WORDS = WordFiles(read_languages(__file__))
PATTERNS = WORDS.patterns("patterns")
GRAMMATICAL = frozenset(WORDS.lists("words")["grammatical"].split())
NEAR = 24
NUMBERED = re.compile(rf"(?<!\w){PATTERNS['numbered']}\.? ?\Z")


def names_a_part(folded: str, position: int) -> bool:
    """Whether the number there is that of a clause, an annex or a standard."""
    return bool(NUMBERED.search(folded, max(position - NEAR, 0), position))


def code_of(language: str) -> str:
    code = language_code(language)
    return "no" if code in ("nb", "nn") else code


@lru_cache
def number_words(code: str) -> Vocabulary:
    """Only one language's, since "to" and "fire" are numbers in Norwegian."""
    table = TABLES.get(code) or WORDS.tables.get("no" if code == "da" else code, {}).get("numbers", {})
    own, shared = table.get("counted_scale", {}), WORDS.tables["common"]["scales"]
    scales = {value: f"{own.get(value, '')} {shared.get(value, '')}" for value in own | shared}
    return Vocabulary(table | {"counted_scale": scales}, "." if code == "en" else ",")
