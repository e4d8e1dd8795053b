"""Finding a model's files, and naming what they compute. The hub is asked only while some are missing."""

import hashlib
import re
from pathlib import Path

from jobs.embedding.layout import CONFIG, TOKENIZER, BertLayout, Layout, read_layout, read_reading, unusable
from jobs.embedding.memo import remembered
from schemas.embedding import EmbeddingChoice
from schemas.errors import SetupError
from schemas.results import EmbeddingRecipe, fingerprint

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
MOST_DIMENSIONS = 4000  # in pgvector's HNSW index of halfvec
# These change no stored vector, or are fingerprinted in another form.
NOT_IN_RECIPE = {"modules", "vocab_size", "include_prompt", "weights", "auto_map", "query_prefix"}


def download_size(choice: EmbeddingChoice, cache: Path) -> int:
    """The bytes that `fetch_model` has yet to fetch."""
    if not choice.source or (folder := _folder(choice, cache)).is_dir():
        return 0
    from jobs.embedding import hub

    return hub.missing_bytes(choice, folder)


def fetch_model(choice: EmbeddingChoice, cache: Path) -> Path:
    """The folder of the choice's `source`, which is named as on the hub, or by its own folder."""
    folder = _folder(choice, cache)
    if not folder.is_dir():
        from jobs.embedding import hub

        hub.download(choice, folder)
    if not (folder / TOKENIZER).is_file():
        raise unusable(choice, f"{folder} has no {TOKENIZER}")
    return folder


def describe_model(choice: EmbeddingChoice, cache: Path) -> EmbeddingRecipe:
    """The same files give the same recipe, wherever they lie and whatever runs them.

    An endpoint is not asked, and so has 0 dimensions unless they are set.
    """
    if choice.url:
        return _describe_endpoint(choice, cache)
    folder = fetch_model(choice, cache)
    layout = read_layout(choice, folder)
    dimensions = kept_dimensions(choice, layout.dimensions)
    names = [*layout.weights, TOKENIZER, *([] if isinstance(layout, BertLayout) else [CONFIG])]
    digests = [_digest(folder / name, cache) for name in names]
    return EmbeddingRecipe(
        fingerprint("embedding", 1, digests, _settings(layout, dimensions)), choice.model, dimensions
    )


def require_same(own: EmbeddingRecipe, stored: EmbeddingRecipe) -> None:
    if own.recipe != stored.recipe:
        raise SetupError(
            f"embedding_model: this machine's files or settings of {own.model} are not those that made the store's "
            f"vectors ({stored.model}, recipe {stored.recipe}). Copy the files from the cache of a machine that works."
        )


def kept_dimensions(choice: EmbeddingChoice, own: int) -> int:
    kept = choice.dimensions or own
    if kept > own:
        raise SetupError(f"embedding_dimensions: {choice.model} gives {own} numbers, so {kept} cannot be kept.")
    if kept > MOST_DIMENSIONS:
        raise SetupError(
            f"embedding_dimensions: the vector index takes {MOST_DIMENSIONS} dimensions at most, and {choice.model} "
            f"would have {kept}. Set it lower, if the model is trained for that, or choose another model."
        )
    return kept


def _settings(layout: Layout, dimensions: int) -> dict[str, object]:
    """What a model does without is left out, so that a new setting changes no recipe that is in use."""
    unused = {name for name in ("passage_prefix", "dense") if not getattr(layout, name)}
    cut = {"dimensions": dimensions} if dimensions < layout.dimensions else {}
    return layout.model_dump(exclude=NOT_IN_RECIPE | unused) | cut


def _describe_endpoint(choice: EmbeddingChoice, cache: Path) -> EmbeddingRecipe:
    folder = fetch_model(choice, cache) if choice.source else None
    reading = read_reading(choice, folder).model_dump(exclude=NOT_IN_RECIPE)
    tokenizer = folder and _digest(folder / TOKENIZER, cache)
    recipe = fingerprint("endpoint", 1, choice.model, tokenizer, reading, choice.dimensions)
    return EmbeddingRecipe(recipe, choice.model, kept_dimensions(choice, choice.dimensions or 0))


def _folder(choice: EmbeddingChoice, cache: Path) -> Path:
    name = choice.source or ""
    if name and (own := Path(name).expanduser()).is_dir():
        return own.resolve()
    if not HUB_NAME.fullmatch(name):
        raise SetupError(f"{choice.label} is neither a folder nor a name on the hub, such as owner/model.")
    return cache / ("tokenizers" if choice.url else "models") / name.replace("/", "--")


def _digest(path: Path, cache: Path) -> str:
    def compute() -> bytes:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest().encode()

    status = path.stat()
    version = fingerprint(str(path), status.st_size, status.st_mtime_ns)
    return remembered(cache / "embedding" / f"{version}.sha256", compute).read_text()
