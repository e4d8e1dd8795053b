"""Turns what a draft cites into marks, and strikes every id, link and tag that the register does not hold."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from answers.guards.characters import as_seen
from answers.guards.marks import CITING, DOUBT, GAP, MARK_OR_GAP, WORDS, document_mark, table_mark
from answers.guards.register import Register
from answers.guards.tidying import tidy, without_source_list
from schemas.calls import Misstep, MisstepKind
from schemas.kinds import Kind

MOST_ROUNDS = 4
WIDEST_RANGE = 30

LETTER = r"[^\W_\u3040-\u9fff]"
KINDS = "|".join(Kind)
TAIL = rf"[^\s<>\[\](){{}}\"”|`\u3000-\u9fff\uff00-\uffef{CITING}{GAP}]"
UP_TO_STOP = rf"(?:{TAIL}|\({TAIL}{{1,80}}\))*(?<![.,;:!?*'’])"
HTML = re.compile(
    r"<(script|style|think)\b[^<>]*+>.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)"
    rf"|<[/!?]?(?!(?:{KINDS}):|t\d+>)[a-z][a-z0-9-]*+(?:[\s/][^<>]*+)?>",
    re.I | re.S,
)
MARKDOWN_LINK = re.compile(r"(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]\(((?:[^()\n]|\([^()\n]*+\))*+)\)")
DEFINITION = re.compile(r"^ *+\[(?:\^\w+\]:.*|[^\[\]\n]++\]: *+\S*[/:]\S*+(?: +\".*)?)$", re.M)
LINK = re.compile(
    rf"(?:(?<![a-z])(?:[a-z]{{2,20}}://|www\.|(?:mailto|javascript|https?):(?=\S)|(?:data|file):(?=[a-z]*/))"
    rf"|://|(?<![\w/])//(?=\w)|(?<![\d.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?=/|:\d)){UP_TO_STOP}",
    re.I,
)
DOTTED = re.compile(
    rf"(?<!{LETTER})(?P<name>{LETTER}++(?:[-_.+@]++{LETTER}++)++)(?P<path>(?::\d+)?[/?#](?=[/?#.~%]{{0,9}}\w){UP_TO_STOP})?"
)
DOMAIN = re.compile(
    rf"\w\.(?i:{WORDS['common_domains']}|xn--\w+)$|\w[\w-]\.(?!(?i:{WORDS['no_domains']})$)(?:[a-zа-я]{{2,24}}|[A-Z]{{3,24}})$"
)
ID = re.compile(
    rf"(?<=\[)(?:{KINDS}):[^\[\]\n{CITING}]++(?=\])|(?i:{KINDS}):(?=[^\s*]){TAIL}{UP_TO_STOP}"
    r"|(?<![A-Za-z0-9])(?P<bare>[GH][0-9A-Z](?:0[1-9A-Z]|1[0-2]|[BC]\d)[A-Za-zÖ]{0,4}\d{1,5}(?:-\d{1,4})?"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:#[\d-]+(?:\.[0-9a-f]{4})?)?(?![A-Za-z0-9])"
)
ID_GOES_ON = rf"(?!{LETTER}|[-_#/.:?=&]{{1,3}}{LETTER})"

BRACKETS = re.compile(r"([\[【〔〖⟦(（{<])([^\[\]【】〔〕〖〗⟦⟧()（）{}<>\n]++)[\]】〕〗⟧)）}>]")
IN_BRACKETS = re.compile(
    rf"(?P<mark>[{CITING}{GAP}])|(?P<label>(?:{WORDS['document']})(?![^\W\d_]))"
    rf"|(?:(?P<table>{WORDS['table']}) ?)?(?P<first>\d++)(?: ?[-–—] ?t?(?P<last>\d++))?(?::\d++)?"
    rf"|(?:{WORDS['place']})\.? ?\d[\d.–-]*+|(?:{WORDS['filler']}|{WORDS['table']})\b"
    r"|†.*|[\s,;:.&^#_*`、，：]|(?P<prose>.)",
    re.I,
)
SPELLED_OUT = re.compile(rf"\b((?:{WORDS['one_source']}) )(\d{{1,3}})\b(?![.,]?\d)", re.I)
LIVE_MARKUP = re.compile(rf"<(?=[A-Za-z/!?])|[\]{CITING}](?=\()")


class Citations:
    """`question` is the user's own text: a name in it is no invention."""

    def __init__(self, register: Register, question: str) -> None:
        self._register, self._question = register, question
        self.missteps: list[Misstep] = []

    def read(self, draft: str) -> str:
        """What striking joins into a citation was never written as one, so later rounds strike all that they find.

        A draft that is still not clean after those is built to deceive, and none of it is kept.
        """
        text = self._read(self._mark_known(as_seen(draft)), self._register)
        text = without_source_list(text)
        for _ in range(MOST_ROUNDS):
            text = tidy(text)
            again = self._read(_seen_between_marks(text), Register())
            if again == text:
                return LIVE_MARKUP.sub(r"\g<0> ", text)
            text = again
        return ""

    def _read(self, text: str, citable: Register) -> str:
        text = HTML.sub(self._strike_tag, DEFINITION.sub(self._drop_definition, text.replace(DOUBT, "")))
        text = MARKDOWN_LINK.sub(self._unlink, text)
        text = LINK.sub(lambda link: self._strike_link(link[0]), text)
        text = DOTTED.sub(self._strike_domain, ID.sub(self._strike_id, text))
        text = BRACKETS.sub(lambda brackets: self._marks_for(brackets, citable), text)
        return SPELLED_OUT.sub(lambda found: found[1] + self._mark(found[2], False, citable), text)

    def _mark_known(self, text: str) -> str:
        known = {name: mark for name, mark in _names_of(self._register) if name in text}
        if not known:
            return text
        names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        return re.sub(rf"(?<![A-Za-z0-9/=-])(?:{names}){ID_GOES_ON}", lambda name: known[name[0]], text)

    def _marks_for(self, brackets: re.Match[str], citable: Register) -> str:
        """In round brackets a number is a figure, unless a word such as "source" comes before it."""
        parts = list(IN_BRACKETS.finditer(brackets[2]))
        unlabelled = takewhile(lambda part: not part["label"], parts)
        has_figure = brackets[1] in "(（<" and any(part["first"] and not part["table"] for part in unlabelled)
        if has_figure or any(part["prose"] for part in parts):
            return brackets[0]
        marks = (part["mark"] or self._range(part, citable) for part in parts if part["mark"] or part["first"])
        return "".join(marks) or brackets[0]

    def _range(self, part: re.Match[str], citable: Register) -> str:
        first, last = int(part["first"][:9]), int((part["last"] or part["first"])[:9])
        if not 0 <= last - first < WIDEST_RANGE:
            return self._strike(MisstepKind.INVENTED_ID, f"[{part[0]}]")
        return "".join(self._mark(str(number), bool(part["table"]), citable) for number in range(first, last + 1))

    def _mark(self, number: str, is_table: bool, citable: Register) -> str:
        if 1 <= int(number) <= len(citable.tables if is_table else citable.documents):
            return (table_mark if is_table else document_mark)(int(number))
        return self._strike(MisstepKind.INVENTED_ID, f"[{'T' * is_table}{number}]")

    def _unlink(self, link: re.Match[str]) -> str:
        """The words of a link stay. Round brackets that hold prose are no target."""
        is_image, words, target = link.groups()
        if not is_image and re.match(r"\w+,? ", target):
            return f"[{words}] ({target})"
        marks = "".join(MARK_OR_GAP.findall(target))
        if is_image or not marks:
            self._strike_link(target)
        if is_image:
            return ""
        if any(part["prose"] for part in IN_BRACKETS.finditer(words)) or not re.search(r"\d", words):
            return f"{words} {marks or GAP}"
        return marks or f"[{words}]"

    def _drop_definition(self, line: re.Match[str]) -> str:
        for link in LINK.findall(line[0]):
            self._strike_link(link)
        return ""

    def _strike_tag(self, tag: re.Match[str]) -> str:
        self._strike_link(tag[0])
        return " " if re.match(r"</?(?:br|p|li|td|div)\b", tag[0]) else ""

    def _strike_id(self, id: re.Match[str]) -> str:
        """A product's code can look like the Riksdag's ids."""
        return id[0] if id["bare"] and self._is_shown(id[0]) else self._strike(MisstepKind.INVENTED_ID, id[0])

    def _strike_domain(self, dotted: re.Match[str]) -> str:
        """A name such as 1177.se may be repeated from a source, but with no path that could carry data away."""
        if not any(map(DOMAIN.search, re.split(r"[_+]|-(?=[^.]*$)", dotted["name"][-300:]))):
            return dotted[0]
        return dotted[0] if not dotted["path"] and self._is_shown(dotted[0]) else self._strike_link(dotted[0])

    def _strike_link(self, link: str) -> str:
        return self._strike(MisstepKind.INVENTED_LINK, link)

    def _strike(self, kind: MisstepKind, written: str) -> str:
        self.missteps.append(Misstep(kind, f"{MARK_OR_GAP.sub('', written)} is not among the sources."))
        return GAP

    def _is_shown(self, name: str) -> bool:
        return name.lower() in self._shown_names

    @cached_property
    def _shown_names(self) -> set[str]:
        shown = LINK.sub(" ", " ".join([self._question, *self._register.texts()]).lower())
        return set(re.findall(rf"{LETTER}++(?:[-_.+@]++{LETTER}++)*+", shown))


def _names_of(register: Register) -> Iterator[tuple[str, str]]:
    """Every id and address by which a document was shown, with its mark."""
    for number, (document_id, stretches) in enumerate(register.documents.items(), 1):
        ids = {document_id} | {id for shown in stretches for id in (shown.id, re.sub(r"\.\w{4}$", "", shown.id))}
        bare = {rest for id in ids if ID.fullmatch(rest := id.partition(":")[2])}
        for name in ids | bare | {shown.url for shown in stretches if shown.url}:
            yield as_seen(name), document_mark(number)


def _seen_between_marks(text: str) -> str:
    return re.sub(f"[^{CITING}{GAP}]+", lambda between: as_seen(between[0]), text)
