"""The built-in modes, with the user's own laid over them."""

from answers.data_files import toml_beside
from schemas.assistant import Chatting, Mode

BUILT_IN = {name: Mode(**fields) for name, fields in toml_beside(__file__).items()}


def modes_of(chat: Chatting) -> dict[str, Mode]:
    return BUILT_IN | chat.modes
