"""Normalises a reader's name, so that each way of typing it finds the same person."""

import re
import unicodedata

from schemas.chat import LONGEST_NAME

TITLE = re.compile(r"^(?:mrs?|ms|mx|miss|dr|prof|doctor|professor|herr|fru|fröken|doktor)(?:\. ?| )(?=\w)")
HONORIFIC = re.compile(r"(?i)(?<=\w)(?: ?(?:さん|さま|様|くん|ちゃん|先生|氏|君|殿)|-(?:san|sama|kun|chan))$")


def tidy_name(typed: str | None) -> str | None:
    """Without a Japanese honorific, which a reply adds. None where it has no letter or digit."""
    words = unicodedata.normalize("NFKC", typed or "").split()
    name = "".join(filter(str.isprintable, " ".join(words)))[:LONGEST_NAME].strip()
    return HONORIFIC.sub("", name) if any(map(str.isalnum, name)) else None


def key_of_name(name: str) -> str:
    """Case, spaces, punctuation and a title aside. Accents count, since Åsa is not Asa."""
    folded = unicodedata.normalize("NFC", TITLE.sub("", name.casefold()))
    return "".join(sign for sign in folded if unicodedata.category(sign)[0] in "LMN")
