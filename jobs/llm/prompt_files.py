"""Prompts are files. One of the same name in the user's folder takes the place of Kvarn's."""

from pathlib import Path
from string import Template

from schemas.errors import BadInputError, SetupError
from schemas.own_files import own_text

BUNDLED = Path(__file__).parent / "prompts"


def on_one_line(text: str) -> str:
    """For a document's words in a prompt, where a line break would let them pass for a numbered line or a label."""
    return " ".join(text.split())


class Prompts:
    """Read once, so that workers on other machines need no copy of the folder."""

    def __init__(self, own_folder: Path | None) -> None:
        self.texts = {path.stem: path.read_text("utf-8").strip() for path in sorted(BUNDLED.glob("*.txt"))}
        if own_folder and not own_folder.is_dir():
            raise SetupError(f"prompts: {own_folder} is not a folder.")
        for path in own_folder.glob("[!.]*.[Tt][Xx][Tt]") if own_folder else ():
            self.texts[path.stem] = self._read_override(path)

    def fill(self, name: str, **values: str) -> str:
        """A value is never read as a template, and a `$` that names nothing stays as it is."""
        return Template(self.texts[name]).safe_substitute(values)

    def _read_override(self, path: Path) -> str:
        if path.stem not in self.texts:
            raise SetupError(f"prompts: {path} replaces nothing. The prompts are {', '.join(self.texts)}.")
        try:
            text = own_text(path).strip()
        except BadInputError as error:
            raise SetupError(f"prompts: {path} {error}.") from None
        if not text:
            raise SetupError(f"prompts: {path} is empty. Remove it to use Kvarn's own.")
        return text
