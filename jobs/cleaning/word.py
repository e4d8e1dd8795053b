"""Removes what Microsoft Word leaves in HTML: field codes, margin headings and tables of contents."""

import re
from collections.abc import Iterable, Iterator

from jobs.cleaning.markup import Block

MARGIN_HEADING = re.compile(r'STYLEREF (?:"[^"]{1,80}"|\S+)(?: \\\* ?[A-Za-z]+\b| \\\* ?MERGEFORMAT| \\[a-z]\b)* ?')
SWITCH = r'(?: \\[*@#a-z](?: ?(?:MERGEFORMAT|CHARFORMAT|ARABIC|Arabic|"[^"]{0,200}"))?(?!\w))'
FIELD_CODE = re.compile(
    rf'(?:HYPERLINK|INCLUDEPICTURE){SWITCH}* "[^"]{{1,2000}}"{SWITCH}* ?|HYPERLINK{SWITCH}+ ?'
    rf'|(?:PAGEREF|NOTEREF|REF|SEQ|TOC|PAGE|NUMPAGES|DOCPROPERTY)(?: [\w"]{{1,80}})?{SWITCH}+ ?|\\\* MERGEFORMAT ?'
)
SENTENCE_END = re.compile(r'[.!?](?<!m\.m\.)(?<!m\.fl\.)(?<!bl\.a\.)(?:["”)]?$| [A-ZÅÄÖ])')
NOT_LETTERS = re.compile(r"[\W_]+")
MAX_HEADING = 300
CONTENTS_STYLE = re.compile(r"(?:Mso)?(?:TOC|Inneh\w{1,3}l)(?:\d|Heading)", re.IGNORECASE)
CONTENTS_HEADING = re.compile(r"(?:\d )?(?:Innehåll(?:sförteckning)?|(?:Table of )?Contents)", re.IGNORECASE)
PAGE_NUMBER = re.compile(r"[ .]\d{1,3}$")


def without_residue(blocks: list[Block], headings: Iterable[str]) -> list[Block]:
    """`headings` are those that may stand in the margin: they tell where one ends in mid-paragraph."""
    known = sorted(map(letters, headings), key=len, reverse=True)
    cleaned = (Block(_without_fields(block.text, known), block.style) for block in _without_contents(blocks))
    return [block for block in cleaned if block.text]


def letters(text: str) -> str:
    """In the margin, a heading is hyphenated and broken at will."""
    return NOT_LETTERS.sub("", text).lower()


def is_heading(text: str) -> bool:
    return len(text) <= MAX_HEADING and not text.endswith((":", ";", ",")) and not SENTENCE_END.search(text)


def _without_contents(blocks: list[Block]) -> Iterator[Block]:
    listing = False
    for block, following in zip(blocks, [*blocks[1:], Block("", "")], strict=False):
        if CONTENTS_HEADING.fullmatch(block.text) and _is_entry(following):
            listing = True
        elif not (CONTENTS_STYLE.match(block.style) or (listing and _is_entry(block))):
            listing = False
            yield block


def _is_entry(block: Block) -> bool:
    has_page_number = len(block.text) <= MAX_HEADING and PAGE_NUMBER.search(block.text)
    return bool(has_page_number or CONTENTS_STYLE.match(block.style))


def _without_fields(text: str, headings: list[str]) -> str:
    if "STYLEREF" in text:
        before, *rests = MARGIN_HEADING.split(text)
        parts = [before, *(_after_heading(rest.strip(), headings) for rest in rests)]
        text = " ".join(filter(None, map(str.strip, parts)))
    return FIELD_CODE.sub("", text).strip() if "\\" in text or ' "' in text else text


def _after_heading(text: str, headings: list[str]) -> str:
    """An unknown heading with speech after it stays, since there is no telling where the speech begins."""
    if is_heading(text):
        return ""
    ends = [index + 1 for index, character in enumerate(text[:MAX_HEADING]) if character.isalnum()]
    start = letters(text[:MAX_HEADING])[: len(ends)]
    for heading in headings:
        if heading and start.startswith(heading) and not text[(end := ends[len(heading) - 1]) : end + 1].islower():
            return text[end:].lstrip(".?!) ")
    return text
