"""How much one file may hold. A file of 3,000 full pages has about 10 million characters."""

from schemas.errors import BadInputError

MAX_CHARACTERS = 50_000_000
MAX_CELLS = 1_000_000
MAX_UNPACKED_BYTES = 2**30


def refuse_above(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise BadInputError(f"the file is too large, with more than {limit:,} {things}: split it into smaller files")
