"""The patterns of words.toml."""

import re
import tomllib
from pathlib import Path

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8").replace("|\n", "|"))
PATTERNS = {name: re.compile(pattern) for name, pattern in WORDS["patterns"].items()}
NEAR = 40


def precedes(name: str, text: str, position: int) -> bool:
    return bool(PATTERNS[name].search(text, max(position - NEAR, 0), position))
