"""The number or bullet that someone typed before a paragraph."""

import re

BULLETS = "•·▪▫●■◆◇○◦‣⁃∙➢➤►▶✓✔❖→※・"
DASHES = "-–—−*"
ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
LABEL = rf"(?:\d{{1,3}}|[a-zA-ZåäöæøÅÄÖÆØ]|aa|bb|cc|(?i:{ROMAN}))"
PART = r"(?:0|[1-9]\d?|0[1-9])"
DOTTED = rf"(?:[A-Z]{{1,2}}\.?)?{PART}(?:\.{PART}){{1,6}}|[A-Z]\.{PART}"
NAMED = "Section|SECTION|Article|ARTICLE|Artikel|Artikkel|Clause|Kapitel|Kapittel"
MONTHS = "jan|feb|mar[cst]|apr|ma[ijy]\\b|ju[nl][iey]|aug|sep|o[ck]t|nov|de[cs]emb"
# Without a stop or bracket, a number before a lower-case word is an amount (2.5 million), and so is one before a unit.
CAPITAL = r"(?!(?:[MK]?(?:SEK|NOK|DKK|EUR|USD|GBP)|[KMGT]B|[MG]bit|[MG]Hz)\b)[\"“”«(\[]?[A-ZÅÄÖÆØÉÜ]"
GLUED = r"[A-ZÅÄÖÆØ](?:[a-zåäöæø]{2}|[A-ZÅÄÖÆØ]{4})"  # a word with no space before it

MARKER = re.compile(
    rf"""\s*+(
        [{BULLETS}\ue000-\uf8ff]
      | [{DASHES}](?=\s)
      | o(?=\s+{CAPITAL}|\t|\s\s)
      | \({LABEL}\)(?=\s|{CAPITAL})
      | (?:{LABEL}|{DOTTED})\.?\)(?=\s|{CAPITAL})
      | (?:{DOTTED})(?:\.(?=\s)|\.?(?=\t|\s+{CAPITAL}|{GLUED}))
      | \d{{1,3}}\.(?=\s++(?!(?:{MONTHS}))|{GLUED})
      | (?:[a-z]|{ROMAN})\.(?=\s++(?![a-z]{{1,2}}\.)|{GLUED})
      | (?:[A-Z]|(?i:{ROMAN}))\.(?=\s+{CAPITAL}(?!\.))
      | (?:§\s?\d{{1,3}}(?:\.\d{{1,2}})*\.?|\d{{1,3}}\s?§)(?=\s+{CAPITAL})
      | \d{{1,2}}(?=\t)
      | (?:{NAMED})\s(?:{DOTTED}|\d{{1,3}}|[IVX]{{1,5}})[.:]?(?=\s+{CAPITAL})
    )\s*+(?=\S)""",
    re.VERBOSE,
)
ROW_NUMBER = re.compile(
    r"(?:[A-ZÅÄÖÆØ]{1,5}[-.]?|(?:[A-Z]|(?i:krav|req|nr|pkt))\.? |#)?"
    r"\d{1,3}(?:[.-]\d{1,3}){0,6}[a-z]?[.):]?|\(?[a-zA-Z][.)]"
)
DIGITS = re.compile(r"\d{1,9}")
ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
TIMES_TEN = str.maketrans("ivx", "xlc")
MAX_LETTERED = 400


def split_marker(text: str) -> tuple[str | None, str]:
    """("7.3", "Insurance") for "7.3 Insurance". A date, an amount or a marker with nothing after it stays text."""
    found = MARKER.match(text)
    if not found:
        return None, text
    return shown(found[1]), text[found.end() :]


def shown(marker: str) -> str:
    """Symbol fonts keep their bullets among the private characters, which no other font can show."""
    return "•" if marker == "o" or "\ue000" <= marker[0] <= "\uf8ff" else marker


def is_bullet(marker: str) -> bool:
    return not any(map(str.isalnum, marker))


def numbers(marker: str | None) -> tuple[int, ...]:
    """(7, 3) for 7.3, and nothing for a bullet, a letter or a number in brackets."""
    return tuple(map(int, DIGITS.findall(marker))) if marker and not marker.endswith(")") else ()


def starts_item(marker: str | None) -> bool:
    """7.3 and § 7 number a paragraph of the text itself, while 7. and (b) count the items of a list."""
    return marker is not None and len(numbers(marker)) < 2 and "§" not in marker and " " not in marker


def counted(number: int, form: str) -> str:
    """An automatic number, in one of the forms as Word names them."""
    if form.endswith("Letter") and 0 < number < MAX_LETTERED:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < MAX_LETTERED:
        text = "c" * (number // 100) + ROMAN_ONES[number // 10 % 10].translate(TIMES_TEN) + ROMAN_ONES[number % 10]
    else:
        text = {"none": "", "decimalZero": f"{number:02}"}.get(form, str(number))
    return text.upper() if form.startswith("upper") else text
