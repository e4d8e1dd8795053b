"""Phone numbers, mail addresses and personal numbers, known by their shapes."""

import re
from collections.abc import Iterator

from jobs.privacy.labels import Kind, Secret
from jobs.privacy.words import INVISIBLE
from jobs.terms.words import KANJI_AND_KANA

# One character for one, so that places in the text stay the same.
PLAIN = (
    {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "‐‑‒–—−ー"), "-")
    | dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000\u200b\u2060"), " ")
)
UNUSUAL = re.compile(f"[{''.join(map(chr, PLAIN))}]")

LATIN = rf"(?:[^\W{KANJI_AND_KANA}]|[\u0300-\u036f{INVISIBLE}])"
MAIL = re.compile(
    rf"(?:(?<!{LATIN})(?!_){LATIN}(?:{LATIN}|[.+%'-]){{0,63}}|[{KANJI_AND_KANA}]{{1,12}}\d{{0,8}})"
    r"(?:@(?!\dx\.)| ?[\[(]at[\])] ?)"
    rf"(?:[\w\u0300-\u036f-]{{1,63}}\.){{1,8}}(?:xn--\w+|[^\W\d_{KANJI_AND_KANA}]{{2,24}}|日本|みんな|コム|テスト)"
)
MAIL_SIGNS = ("@", "[at]", "(at)")
DIGITS = re.compile(r"(?=[\d+(])\(?(?:\+ ?)?\d[\d ()./+-]{4,}\d")

BIRTH = r"(?:1[89]|20)?\d\d-?(?:0[1-9]|1[0-2])-?(?:[06][1-9]|[1278]\d|[39][01]|60)"
IDENTITIES = (
    rf"(?!\d+-\d\d-\d\d ){BIRTH} ?[-+]? ?\d{{4}}",  # personnummer and samordningsnummer
    r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}",  # SSN
    r"\d{3}-\d{3}-\d{3}[ -]\d\d|(?<!\d )\d{3} \d{3} \d{3}[ -]\d\d",  # СНИЛС
    r"(?!(?:(?:19|20)\d\d[ -]?){3})(?<!\d{4}[ -])\d{4}[ -]\d{4}[ -]\d{4}(?![ -]\d{4})",  # My Number
)
PHONES = (
    r"(?!(?<=\d )\+ )\(?\+ ?(?!\d{1,3}(?:[ .]\d{3}){2}(?![ .]?\d))[1-9](?:[ ()./-]{0,3}\d){7,14}",
    r"(?<!\d )00[1-9](?:[ ()-]{0,2}\d){9,13}",
    r"07[02369](?:(?: ?- ?|[ .])?\d){7}",  # Swedish
    r"(?<!\d )\(?0[1-9]\d{0,2}(?:\) ?| ?[-/] ?| )(?:\d{2,3}[ -]\d{2,3}[ -]\d{2,3}|\d{3} \d{2,4}|\d\d \d{3}|\d{5,8})",
    r"0[1-9]\d{7,9}",
    r"\(?0(?=(?:[ ()-]{0,2}\d){9})[1-9]\d{0,3}(?:\) ?|[ (-])\d{1,4}[ )-]\d{3,4}",  # Japanese
    r"(?:[78][ -]?)?\(?[3489]\d\d\)?[ -]?\d{3}[ -]\d\d[ -]\d\d",  # Russian
    r"[78][ -]?\(?[3489]\d\d\)?[ -]?\d{3}[ -]?\d{4}",
    r"(?:8 ?)?\(\d{3,5}\) ?\d{1,3}-\d\d-\d\d",
    r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}",  # US
)
UNIT = r" ?(?:(?:kr|kronor|sek|[tm]kr|eur|euro|usd|dollars?|yen|руб\w*)\b|[%€$₽円]|:-)"
NUMBER = re.compile(
    r"(?:(?<![\d#$€£¥])|(?=\+\d{10}))(?<![A-Z]-)(?<!\d[-.:])(?<!\b0,)(?<!/\d\d/)(?:(?<![A-Za-z])|(?=[+(]))"
    rf"(?:(?P<IDENTITY>{'|'.join(IDENTITIES)})|(?P<PHONE>{'|'.join(PHONES)})|(?P<bare>\d{{11,12}}))"
    rf"(?![\dA-Za-z]|[-.:#]\d|(?<=\d{{7}}),\d\d\b|(?i:{UNIT}))"
)
# After one of these words, any long enough number counts.
ANNOUNCED = re.compile(
    r"(?i)(?:(?P<PHONE>\b(?:tel|tfn|telefon|mobil|phone|telephone|mobile|fax|тел|телефон)"
    r"(?:nummer|nr| number)?|電話(?:番号)?)"
    r"|\b(?:personnummer|personnr|pnr|samordningsnummer|ssn|social security number|снилс|my number)"
    r"|マイナンバー|個人番号)"
    r"(?:[ .:#№はが-]|är|is){0,5}$"
)
ANY_NUMBER = re.compile(rf"(?!(?:19|20)\d\d-(?:\d\d-\d\d|\d{{4}})\b)[+(]?\d(?:[ ()-]{{0,2}}\d){{6,14}}(?!\d|{UNIT})")
LOOK_AROUND = 32


def find_contacts(text: str) -> Iterator[Secret]:
    """They may overlap, as when an address holds a phone number."""
    plain = UNUSUAL.sub(lambda unusual: PLAIN[ord(unusual[0])], text)
    if any(sign in plain for sign in MAIL_SIGNS):
        yield from (Secret(*mail.span(), Kind.MAIL, text[mail.start() : mail.end()]) for mail in MAIL.finditer(plain))
    for digits in DIGITS.finditer(plain):
        for number, kind in _numbers(plain, *digits.span()):
            yield Secret(*number.span(), kind, text[number.start() : number.end()])


def _numbers(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], Kind]]:
    numbers = [number for number in NUMBER.finditer(text, start, end + LOOK_AROUND) if number.end() <= end]
    numbers = [number for number in numbers if not number["bare"] or _has_check_digits(number["bare"])]
    yield from ((number, Kind.PHONE if number["PHONE"] else Kind.IDENTITY) for number in numbers)
    if numbers or not (number := ANY_NUMBER.match(text, start)):
        return
    if cue := ANNOUNCED.search(text, max(start - LOOK_AROUND, 0), start):
        yield number, Kind.PHONE if cue["PHONE"] else Kind.IDENTITY


def _has_check_digits(number: str) -> bool:
    """Nothing else tells a СНИЛС or a My Number with no separators from an amount."""
    digits = list(map(int, number))
    if len(digits) == 11:
        return sum(digit * (9 - place) for place, digit in enumerate(digits[:9])) % 101 % 100 == int(number[9:])
    remainder = sum(digit * (place % 6 + 2) for place, digit in enumerate(digits[-2::-1])) % 11
    return digits[-1] == (11 - remainder if remainder > 1 else 0)
