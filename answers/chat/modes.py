"""The built-in modes, with the user's own laid over them."""

import tomllib
from pathlib import Path

from schemas.assistant import Chatting, Mode

WRITTEN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
BUILT_IN = {name: Mode(**fields) for name, fields in WRITTEN.items()}


def modes_of(chat: Chatting) -> dict[str, Mode]:
    return BUILT_IN | chat.modes
