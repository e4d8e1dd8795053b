"""The built-in modes. One of the same name in the settings takes its place."""

from schemas.assistant import Mode
from schemas.word_files import read_toml

BUILT_IN = {name: Mode(**fields) for name, fields in read_toml(__file__, "modes.toml").items()}
