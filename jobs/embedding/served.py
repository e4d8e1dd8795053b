"""A model that an endpoint serves: how text is sized for it, and what is asked of it before any work."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from jobs.embedding.download import describe_model, fetch_model, kept_dimensions
from jobs.embedding.endpoint import Endpoint
from jobs.embedding.layout import Reading, read_reading
from jobs.embedding.model import readable
from jobs.embedding.tokenizer import Tokenizer, spelling_tokenizer
from schemas.embedding import EmbeddingChoice
from schemas.errors import SetupError, UnavailableError
from schemas.results import EmbeddingRecipe


class Served(NamedTuple):
    endpoint: Endpoint
    recipe: EmbeddingRecipe
    reading: Reading
    tokenizer: Tokenizer


def open_served(choice: EmbeddingChoice, cache: Path) -> Served:
    """Asks the endpoint nothing, so that services start while it is down."""
    folder = fetch_model(choice, cache) if choice.source else None
    reading = read_reading(choice, folder)
    with readable(choice):
        tokenizer = spelling_tokenizer(folder, reading).prefixed(reading.passage_prefix, "embedding_passage_prefix")
    return Served(Endpoint(choice), describe_model(choice, cache), reading, tokenizer)


def inspect_served(
    choice: EmbeddingChoice, cache: Path, stored: EmbeddingRecipe | None
) -> tuple[EmbeddingRecipe, str | None]:
    """The recipe with its dimensions, and why the endpoint is away. That is an error only while they are unknown."""
    endpoint, recipe, _, tokenizer = open_served(choice, cache)
    known = stored if stored and stored.recipe == recipe.recipe else recipe
    try:
        own = endpoint.inspect((_longest(tokenizer, "cat"), _longest(tokenizer, "war")))
    except UnavailableError as error:
        if known.dimensions:
            return known, str(error)
        raise UnavailableError(f"{error}. Start it first: the store needs to know the size of its vectors.") from None
    dimensions = kept_dimensions(choice, own)
    if known.dimensions not in (0, dimensions):
        raise SetupError(
            f"embedding_model: {choice.model} now gives {dimensions} dimensions, and the store has "
            f"{known.dimensions}. Serve the same model as before at {choice.url}, or give it another name."
        )
    return replace(recipe, dimensions=dimensions), None


def _longest(tokenizer: Tokenizer, last_word: str) -> str:
    """Few tokenizers join a digit and a comma, so this has as many tokens as a passage can have."""
    ending = tokenizer.encode(last_word)
    return tokenizer.text(tokenizer.encode("7," * tokenizer.window)[: tokenizer.window - len(ending)] + ending)
