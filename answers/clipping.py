"""Cuts a text to a number of characters, and shows the cut with an ellipsis."""

from store.database import storable


def clipped(text: str, most: int) -> str:
    text = storable(text[: most + 1])
    return text if len(text) <= most else f"{text[: most - 1]}…"


def without_middle(text: str, most: int) -> str:
    """For a message, in which the request stands before or after what has been pasted."""
    return text if len(text) <= most else clipped(text, most // 2) + text[-(most // 2) :]
