"""Runs every guard on a model's draft."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from answers.guards.citations import Citations
from answers.guards.claims import Claim
from answers.guards.figures.checking import figure_missteps
from answers.guards.figures.notes import missing_notes
from answers.guards.layout import Sentence, sentences_of
from answers.guards.marks import DOUBT, documents_in, renumbered, tables_in
from answers.guards.quotations import Quotations
from answers.guards.register import Register
from jobs.cleaning.language import SHORTEST_SURE, language_of
from jobs.embedding.embedder import Embedder
from jobs.grounding import QUOTATION
from jobs.support import Original, Passages, Support
from schemas.answers import Cited, Stretch
from schemas.calls import Misstep, MisstepKind
from schemas.sources import Source
from schemas.tables import Table

LONGEST_DRAFT = 50_000
OTHER_SCRIPT = re.compile("[\u0400-\u04ff\u3040-\u9fff]")
UNCITED = Misstep(MisstepKind.UNCITED, "The answer cites nothing. End each sentence with its source, as [1] or [T1].")
TOO_LONG = Misstep(MisstepKind.MALFORMED, f"The answer is longer than {LONGEST_DRAFT} characters. Write a shorter one.")


@dataclass(frozen=True)
class Verdict:
    """All `missteps` are for the log. With any of them among the `faults`, the text must not be sent."""

    text: str = ""
    sources: list[Cited] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    unsupported: list[tuple[int, int]] = field(default_factory=list)
    missteps: list[Misstep] = field(default_factory=list)
    faults: list[Misstep] = field(default_factory=list)


def check(
    draft: str,
    register: Register,
    question: str,
    embedder: Embedder | None,
    stored: Mapping[str, Passages] | None = None,
) -> Verdict:
    """With no embedder, support is judged by words and names alone. `stored` has its vectors, by document."""
    if len(draft) > LONGEST_DRAFT:
        return Verdict(missteps=[TOO_LONG], faults=[TOO_LONG])
    citations, shown = Citations(register, question), list(register.documents.values())
    marked = citations.read(draft)
    sentences = sentences_of(marked)
    language = _language(sentences, question)
    sources = [_cited(number, shown[place]) for number, place in enumerate(documents_in(marked), 1)]
    tables = [register.tables[place] for place in tables_in(marked)]

    is_cited = any(sentence.marks and any(map(str.isalnum, sentence.words)) for sentence in sentences)
    faults = _faults(sentences, register, question, language) + ([] if is_cited else [UNCITED])
    support = Support([_original(stretches, stored or {}) for stretches in shown], language, embedder)
    doubted = [sentence for sentence in sentences if _is_doubted(sentence, support)]

    text, spans = _written_out(marked, doubted)
    text = "\n\n".join([text, *missing_notes(text, tables, language)])
    missteps = [*dict.fromkeys(citations.missteps), *faults, *map(_doubt, doubted)]
    return Verdict(text, sources, tables, spans, missteps, faults)


def _language(sentences: list[Sentence], question: str) -> str:
    """Quotations keep their source's language, a few words tell too little, and one name in another script too much."""
    own = QUOTATION.sub("", " ".join(sentence.words for sentence in sentences))
    own = own if len(own) >= SHORTEST_SURE else f"{own} {question}"
    in_latin = OTHER_SCRIPT.sub("", own)
    return language_of(None, in_latin if len(in_latin) > 0.6 * len(own) else own)


def _faults(sentences: list[Sentence], register: Register, question: str, language: str) -> list[Misstep]:
    quotations, shown = Quotations(register, question), list(register.documents.values())
    faults: list[Misstep] = []
    cited = _sources("".join(sentence.marks for sentence in sentences), shown)
    for words, marks, introduces in dict.fromkeys((one.words, one.marks, one.introduces) for one in sentences):
        tables = tuple(register.tables[place] for place in tables_in(marks))
        claim = Claim(words, _sources(marks, shown), tables, cited if introduces else None)
        faults += [*figure_missteps(claim, language, question), *quotations.missteps_in(claim)]
    return list(dict.fromkeys(faults))


def _sources(marks: str, shown: list[list[Source]]) -> tuple[Source, ...]:
    return tuple(source for place in documents_in(marks) for source in shown[place])


def _is_doubted(sentence: Sentence, support: Support) -> bool:
    """What rests on a table is for the number guard."""
    if not sentence.rests_on_them:
        return sentence.lost_its_citation
    return not tables_in(sentence.marks) and not support.bears_out(sentence.words, documents_in(sentence.marks))


def _written_out(marked: str, doubted: list[Sentence]) -> tuple[str, list[tuple[int, int]]]:
    """The text with its marks renumbered, and where the doubted sentences stand in it."""
    numbers, text, spans, done = renumbered(marked), "", [], 0
    for sentence in doubted:
        text += marked[done : sentence.start].translate(numbers)
        signed = f"{marked[sentence.start : sentence.end].translate(numbers)} {DOUBT}"
        spans.append((len(text), len(text) + len(signed)))
        text += signed + " " * marked.startswith("(", sentence.end)
        done = sentence.end
    return text + marked[done:].translate(numbers), spans


def _doubt(sentence: Sentence) -> Misstep:
    return Misstep(MisstepKind.UNSUPPORTED_SENTENCE, f"No cited source bears out: {sentence.words}")


def _cited(number: int, stretches: list[Source]) -> Cited:
    passages = [Stretch(id=source.id, text=source.text) for source in stretches]
    return Cited(number=number, passages=passages, **_credit(stretches))


def _original(stretches: list[Source], stored: Mapping[str, Passages]) -> Original:
    credit = _credit(stretches)
    text = "\n\n".join(source.text for source in stretches)
    title, speaker, party = (credit.get(name, "") for name in ("title", "speaker", "party"))
    return Original(text, title, speaker, party, stored.get(stretches[0].document_id, {}))


def _credit(stretches: list[Source]) -> dict[str, str]:
    """Not every tool gives every field."""
    names = ("document_id", "title", "speaker", "party", "date", "url")
    return {name: value for source in stretches for name in names if (value := getattr(source, name))}
