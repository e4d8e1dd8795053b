"""One name, however it is typed."""

import re
import unicodedata

from schemas.chat import LONGEST_NAME

HONORIFIC = re.compile(
    r"^(?:mrs?|ms|mx|miss|dr|prof|doctor|professor|herr|fru|fröken|doktor)(?:\. ?| )(?=\w)"
    r"|(?<=\w)(?: ?(?:さん|さま|様|くん|ちゃん|先生|氏|君|殿)|-(?:san|sama|kun|chan))$",
    re.IGNORECASE,
)


def tidy_name(typed: str | None) -> str | None:
    """None where it has no letter or digit."""
    words = unicodedata.normalize("NFKC", typed or "").split()
    name = "".join(filter(str.isprintable, " ".join(words)))[:LONGEST_NAME].strip()
    return name if any(map(str.isalnum, name)) else None


def key_of_name(name: str) -> str:
    """Case, spaces, punctuation and honorifics aside. Accents count, since Åsa is not Asa."""
    folded = unicodedata.normalize("NFC", HONORIFIC.sub("", name).casefold())
    return "".join(sign for sign in folded if unicodedata.category(sign)[0] in "LMN")
