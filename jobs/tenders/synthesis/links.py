"""Links each of the buyer's answers to the requirements that it or its question names or quotes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ahocorasick_rs import AhoCorasick

from jobs.tenders.file_types import REVISING
from jobs.tenders.synthesis.exchanges import Exchange
from jobs.tenders.synthesis.outline import Outline
from jobs.tenders.synthesis.references import find_references, quotations
from jobs.tenders.synthesis.vocabulary import TOPICS, stems
from jobs.tenders.traits.lexicon import spaced
from schemas.tenders import BuyersAnswer, FileType, PackClause

FEWEST_QUOTED_WORDS = 4
LONGEST_SOUGHT = 200
MOST_PLACES = 20


def link_answers(
    exchanges: Sequence[Exchange], clauses: Sequence[PackClause], types: Mapping[str, FileType]
) -> list[BuyersAnswer]:
    answered = [exchange for exchange in exchanges if exchange.answer.text]
    if not answered:
        return []
    answering = {exchange.answer.clauses[0].file for exchange in answered}
    originals = [
        clause for clause in clauses if clause.file not in answering and types.get(clause.file) not in REVISING
    ]
    outline = Outline(originals, types)
    places = _places_of({sentence for exchange in answered for sentence in _quoted(exchange)}, originals)
    answers = [_answer(exchange, outline, places) for exchange in answered]
    return [answer for answer in answers if answer.question or answer.about or "change" in TOPICS.labels(answer.answer)]


def _answer(exchange: Exchange, outline: Outline, places: Mapping[str, list[str]]) -> BuyersAnswer:
    question, answer = exchange.question.text, exchange.answer.text
    text = "\n".join([exchange.reference, question, answer])
    words = stems(text)
    about = [
        *(id for reference in dict.fromkeys(find_references(text)) for id in outline.numbered(reference, words)),
        *(id for title in dict.fromkeys(quotations(text)) for id in outline.titled(title)),
        *(id for sentence in _quoted(exchange) for id in places.get(sentence, ())),
    ]
    first = (exchange.question.clauses or exchange.answer.clauses)[0]
    return BuyersAnswer(exchange.number, first.file, first.page, question, answer, list(dict.fromkeys(about)))


def _quoted(exchange: Exchange) -> list[str]:
    """People also paste a sentence with no quotation marks."""
    texts = [*quotations(exchange.question.text), *quotations(exchange.answer.text), *exchange.question.pieces]
    return [words[:LONGEST_SOUGHT] for words in map(spaced, texts) if len(words.split()) >= FEWEST_QUOTED_WORDS]


def _places_of(sentences: Iterable[str], clauses: Sequence[PackClause]) -> dict[str, list[str]]:
    """Words that stand in very many places name none of them."""
    search = AhoCorasick(sentences)
    places = defaultdict(list)
    for clause in clauses:
        if clause.found_by:
            for sentence in set(search.find_matches_as_strings(spaced(clause.text), overlapping=True)):
                places[sentence].append(clause.id)
    return {sentence: ids for sentence, ids in places.items() if len(ids) <= MOST_PLACES}
