"""The telling nouns and two-word phrases of an article, in a language that has spaces."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from jobs.keywords.lexicon import TITLE_WEIGHT, Lexicon
from jobs.summary.language import REMEMBERED_WORDS, Role

WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
PAIR = re.compile(r"\b([a-z]{3,}+) (?=([a-z]{3,}+)(?!-))")
OPENING = re.compile(r"(?:^|(?<=\n))[A-Z]")
SHORTEST_TERM, RARE_LENGTH = 4, 9
WORDS_FOR_EACH_MENTION, TEASER_WORDS = 400, 100
QUALIFIERS = (Role.NOUN, Role.ADJECTIVE)


def find_terms(title: str, text: str, names: Iterable[str], lexicon: Lexicon) -> Counter[str]:
    """A term is in the title, or recurs, or is a long word: those are rare. A longer text asks for more of it."""
    named = {word for name in names for word in WORD.findall(name.lower())}
    words = WORD.findall(text.lower())
    in_title, in_text = _nouns(WORD.findall(title.lower()), named, lexicon), _nouns(words, named, lexicon)
    if not lexicon.has_dictionary:
        return _recurring(in_title, in_text)
    phrases = _phrases(title, text, named, lexicon)
    weights = in_text + Counter(
        {noun: TITLE_WEIGHT for noun in in_title if noun in in_text or len(words) < TEASER_WORDS}
    )
    for phrase, count in phrases.items():
        weights.subtract(dict.fromkeys(phrase.split(), count))
    determined = {lexicon.word(form).lemma for form in lexicon.pattern("determined").findall(f"{title}\n{text}")}
    nouns = Counter({n: count for n, count in weights.items() if n in determined or not _may_be_verb(n, lexicon)})
    bar = 2 + len(words) // WORDS_FOR_EACH_MENTION
    weighed = ((term, count + (len(term) >= RARE_LENGTH)) for term, count in (nouns + phrases).items())
    return Counter({term: weight for term, weight in weighed if weight >= bar})


def _nouns(words: list[str], named: set[str], lexicon: Lexicon) -> Counter[str]:
    nouns = Counter[str]()
    for form, count in Counter(words).items():
        if (noun := _as_term(form, lexicon)) and named.isdisjoint((form, form.removesuffix("s"), form.split("-")[0])):
            nouns[noun] += count
    return nouns


@lru_cache(REMEMBERED_WORDS)
def _as_term(form: str, lexicon: Lexicon) -> str | None:
    """The dictionary takes some verbs for nouns: vägrar for a form of vägrare."""
    if len(form) < SHORTEST_TERM or (word := lexicon.word(form)).role is not Role.NOUN or word.lemma == form + "e":
        return None
    is_adjective = word.lemma.istitle() or lexicon.takes("adjective_forms", word.lemma)
    return None if is_adjective or lexicon.is_vague(word) else word.lemma


@lru_cache(REMEMBERED_WORDS)
def _may_be_verb(noun: str, lexicon: Lexicon) -> bool:
    return lexicon.takes("verb_forms", noun)


def _recurring(in_title: Counter[str], in_text: Counter[str]) -> Counter[str]:
    """With no dictionary, only long words that are said twice, or else the longest of the title."""
    twice = {word: count for word, count in (in_title + in_text).items() if count > 1 and len(word) > 6}
    return Counter(twice or sorted(in_title, key=len)[-1:])


def _phrases(title: str, text: str, named: set[str], lexicon: Lexicon) -> Counter[str]:
    """Such as "interest rate", where a language writes its compounds apart. It recurs, or has a head that is listed."""
    if not (heads := lexicon.words("heads")):
        return Counter()
    in_title, in_text = (_pairs(words, named, lexicon) for words in (title, text))
    sure = (p for p, count in (in_title + in_text).items() if count > 1 or (p in in_title and p.split()[1] in heads))
    return Counter({phrase: in_text[phrase] + TITLE_WEIGHT * (phrase in in_title) for phrase in sure})


def _pairs(text: str, named: set[str], lexicon: Lexicon) -> Counter[str]:
    pairs, stop_words = Counter[str](), lexicon.stop_words
    for first, second in PAIR.findall(OPENING.sub(lambda capital: capital[0].lower(), text)):
        if first not in stop_words and first not in named and second not in stop_words:
            qualifier, head = lexicon.word(first), lexicon.word(second)
            is_plain = qualifier.role in QUALIFIERS and qualifier.lemma == first
            is_activity = qualifier.role is Role.ADJECTIVE and second.endswith("ing")
            if is_plain and (is_activity or _as_term(second, lexicon) or head.lemma in lexicon.words("heads")):
                pairs[f"{first} {head.lemma if second.endswith('s') else second}"] += 1
    return pairs
