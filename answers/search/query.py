"""The query language: words, "phrases", -exclusions and OR. Whatever is not one of these is read as punctuation."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

from jobs.terms.words import THOUSANDS, UNSPACED, WORD, inflected_keys, is_stop_word, pairs, plain_keys
from schemas.errors import BadInputError

MOST_TERMS = 32
LONGEST_PHRASE = 200
LONGEST_INFLECTED = 6
QUOTES = '"“”„«»＂「」'
TOKEN = re.compile(
    rf"(?P<minus>(?<!\S)(?:[-−–－]|NOT\s+))?(?:[{QUOTES}](?P<quoted>[^{QUOTES}]*)[{QUOTES}]"
    rf"|(?P<bare>(?:(?<![\w.,]){THOUSANDS}|[^\s{QUOTES}])+))"
)


@dataclass(frozen=True)
class Term:
    """Words that must stand together: a quotation, or one stretch without spaces such as EU-budget or 円安."""

    text: str
    quoted: bool = False

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.text)

    @property
    def is_phrase(self) -> bool:
        return self.quoted or len(self.words) > 1

    @property
    def is_stop_word(self) -> bool:
        return not self.is_phrase and all(is_stop_word(word) for word in self.words)

    def phrase(self) -> list[frozenset[str]]:
        """The keys that each of its words may have. A long quotation is taken as it is written."""
        return list(map(inflected_keys if len(self.words) <= LONGEST_INFLECTED else plain_keys, self.words))

    def pieces(self) -> list[str]:
        """What to look up in the index, the longest first."""
        spaced = WORD.findall(UNSPACED.sub(" ", self.text))
        pieces = spaced + [piece for run in UNSPACED.findall(self.text) for piece in pairs(run) or [run]]
        telling = [piece for piece in pieces if not is_stop_word(piece)] or pieces
        return sorted(dict.fromkeys(telling), key=len, reverse=True)


Clause = tuple[Term, ...]


@dataclass(frozen=True)
class Query:
    """A document meets a clause by holding any of its terms. `prose` is what the embedder reads."""

    required: list[Clause]
    optional: list[Term]
    excluded: list[Term]
    prose: str
    loose: tuple[Clause, ...] = ()  # those that `optional` is made from

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(chain(*self.required, self.optional)))

    def demanding(self) -> "Query":
        """With every clause required, as far as the limits of a search by words allow."""
        clauses = [c for c in (*self.required, *self.loose) if all(len(term.words) <= LONGEST_PHRASE for term in c)]
        room = sum(terms <= MOST_TERMS for terms in accumulate(map(len, clauses)))
        return Query(clauses[:room], [], self.excluded, self.prose)


def parse(written: str, every_word: bool) -> Query:
    """With `every_word` all clauses are required. Otherwise only quotations are, and other words count in favour."""
    clauses, excluded, prose = _read(unicodedata.normalize("NFC", written))
    if not clauses:
        raise BadInputError(f"The query has no word to look for{', only exclusions' if excluded else ''}. Add one.")
    clauses = list(dict.fromkeys([c for c in clauses if not all(term.is_stop_word for term in c)] or clauses))
    required = [clause for clause in clauses if every_word or any(term.quoted for term in clause)]
    if sum(map(len, required)) + len(excluded) > MOST_TERMS:
        raise BadInputError(f"The query requires or excludes more than {MOST_TERMS} words and phrases. Shorten it.")
    if any(len(term.words) > LONGEST_PHRASE for term in chain(*required, excluded)):
        raise BadInputError(f"A phrase has more than {LONGEST_PHRASE} words or Japanese characters. Shorten it.")
    loose = tuple(clause for clause in clauses if clause not in required)
    pieces = dict.fromkeys(piece for term in chain(*loose) for piece in term.pieces())
    optional = sorted(pieces, key=len, reverse=True)[:MOST_TERMS]
    return Query(required, list(map(Term, optional)), excluded, prose, loose)


def _read(written: str) -> tuple[list[Clause], list[Term], str]:
    clauses: list[Clause] = []
    excluded, prose, joining = [], [], False
    for token in TOKEN.finditer(written):
        term = Term(token["bare"] or token["quoted"], quoted=not token["bare"])
        if token[0] == "OR" and clauses:
            joining = True
        elif token[0] == "AND" or not term.words:
            continue
        elif token["minus"]:
            excluded.append(term)
        else:
            clauses.append((*clauses.pop(), term) if joining else (term,))
            prose.append(term.text)
            joining = False
    return clauses, excluded, " ".join(prose)
