"""The built-in modes. One of the same name in the settings takes its place."""

from answers.data_files import toml_beside
from schemas.assistant import Mode

BUILT_IN = {name: Mode(**fields) for name, fields in toml_beside(__file__).items()}
