"""How a tender pack and its files are named."""

import hashlib
import unicodedata
from urllib.parse import unquote

from schemas.errors import BadInputError
from schemas.kinds import Kind

IN_THE_STORE = "kvarn:"  # the uri of a file that its sender has put into the store
LONGEST_ID = 600
LONGEST_NAME = 200
STEPS_IN_A_PATH = (".", "..")  # browsers resolve these, however they are escaped
NO_ADDRESS = "a pack that is called . or .. cannot have an address: give it another name"


def pack_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (name and name.isprintable() and len(name) <= LONGEST_NAME):
        raise BadInputError(f"give the pack a name of 1 to {LONGEST_NAME} printable characters")
    if name in STEPS_IN_A_PATH:
        raise BadInputError(NO_ADDRESS)
    return name


def source_id_in(pack: str, file: str = "") -> str:
    """With no file, that of the pack's manifest. A pack may be called 2027/14, so its own slashes are escaped."""
    whole = f"{pack.replace('%', '%25').replace('/', '%2F')}/{file}"
    if len(whole.encode()) <= LONGEST_ID:
        return whole
    return f"{whole[:120]}…{hashlib.sha256(whole.encode()).hexdigest()[:16]}"


def document_id_in(pack: str, file: str = "") -> str:
    return f"{Kind.TENDER}:{source_id_in(pack, file)}"


def pack_with_id(id: str) -> str | None:
    pack = unquote(id.partition(":")[2][:-1])
    return pack if document_id_in(pack) == id else None
