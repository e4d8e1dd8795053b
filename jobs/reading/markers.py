"""The number or bullet that someone typed before a paragraph."""

import re

BULLETS = "•·▪▫●■◆◇○◦‣⁃∙➢➤►▶✓✔❖→※・"
DASHES = "-–—−*"
ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
LABEL = rf"(?:\d{{1,3}}|[a-zA-ZåäöæøÅÄÖÆØ]|aa|bb|cc|(?i:{ROMAN}))"
PART = r"(?:0|[1-9]\d?|0[1-9])"
DOTTED = rf"(?:[A-Z]{{1,2}}\.?)?{PART}(?:\.{PART}){{1,6}}|[A-Z]\.{PART}"
MONTHS = "jan|feb|mar[cst]|apr|ma[ijy]\\b|ju[nl][iey]|aug|sep|o[ck]t|nov|de[cs]emb"
# Without a stop or bracket, a number before a lower-case word is an amount (2.5 million), and so is one before a unit.
CAPITAL = r"(?!(?:[MK]?(?:SEK|NOK|DKK|EUR|USD|GBP)|[KMGT]B|[MG]bit|[MG]Hz)\b)[\"“”«(\[]?[A-ZÅÄÖÆØÉÜ]"

MARKER = re.compile(
    rf"""\s*+(
        [{BULLETS}\ue000-\uf8ff]
      | [{DASHES}](?=\s)
      | o(?=\s+{CAPITAL}|\t|\s\s)
      | \({LABEL}\)(?=\s|{CAPITAL})
      | (?:{LABEL}|{DOTTED})\.?\)(?=\s|{CAPITAL})
      | (?:{DOTTED})(?:\.(?=\s)|\.?(?=\t|\s+{CAPITAL}))
      | \d{{1,3}}\.(?=\s++(?!(?:{MONTHS}))|[A-ZÅÄÖÆØ][a-zåäöæø])
      | (?:[a-z]|{ROMAN})\.(?=\s++(?![a-z]{{1,2}}\.))
      | (?:[A-Z]|(?i:{ROMAN}))\.(?=\s+{CAPITAL}(?!\.))
      | (?:§\s?\d{{1,3}}(?:\.\d{{1,2}})*\.?|\d{{1,3}}\s?§)(?=\s+{CAPITAL})
      | \d{{1,2}}(?=\t)
    )\s*+(?=\S)""",
    re.VERBOSE,
)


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
