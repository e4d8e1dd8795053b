"""Squares the store's sets of vectors with the settings, when the stack starts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from jobs.embedding.download import describe_model
from jobs.embedding.embedders import with_key
from jobs.embedding.served import inspect_served
from schemas.embedding import EmbeddingChoice, EmbeddingSet
from schemas.errors import KvarnError
from schemas.ledger import NO_RUN
from schemas.results import EmbeddingRecipe
from schemas.settings import Settings
from schemas.telling import Tell
from store import switching, vectors
from store.database import Connection


def adopt_embedding(connection: Connection, settings: Settings, say: Tell) -> EmbeddingRecipe:
    """Returns the recipe in use. It is that of the settings, unless their set has yet to be built."""
    named = _named(connection, settings, say)
    vectors.use_embedding(connection, named)
    vectors.remember_choice(connection, named, settings.embedding)
    if vectors.wanted_embedding(connection) and switching.is_ready(connection, named):
        say(f"The vectors of {named.model} are complete. Checking them, to switch search to them.")
        try:
            switching.advance(connection, NO_RUN)
        except KvarnError as error:
            say(str(error))
    active, *_ = vectors.embedding_sets(connection)
    if active.embedding.recipe != named.recipe:
        say(
            f"The embedding settings have changed. Search and new documents go on with {_called(active.embedding)} "
            f"until `kvarn reprocess` or the nightly run has built the vectors of {_called(named)}."
        )
        if problem := _recall(connection, active, settings):
            say(f"{problem} New documents and search by meaning wait for it or for the switch. Text search works.")
    else:
        switching.withdraw_alert(connection)
    return active.embedding


def _named(connection: Connection, settings: Settings, say: Tell) -> EmbeddingRecipe:
    named = describe_model(settings.embedding, settings.cache)
    if settings.embedding_url:
        known = {stored.embedding.recipe: stored.embedding for stored in vectors.embedding_sets(connection)}
        named, outage = inspect_served(settings.embedding, settings.cache, known.get(named.recipe))
        if outage:
            say(f"{outage}. What needs that model waits for it, and text search works.")
    return named


def _recall(connection: Connection, earlier: EmbeddingSet, settings: Settings) -> str | None:
    """Notes the settings that give the earlier set's recipe. Returns why its model cannot be used, if it cannot."""
    for choice in _candidates(earlier, settings.embedding):
        with suppress(KvarnError):
            if describe_model(choice, settings.cache).recipe == earlier.embedding.recipe:
                vectors.remember_choice(connection, earlier.embedding, choice)
                return _outage(with_key(choice, settings), earlier, settings) if choice.url else None
    return (
        f"{earlier.embedding.model} cannot be loaded as it was: put its files back, or start Kvarn once with the "
        "embedding settings that it had."
    )


def _candidates(earlier: EmbeddingSet, now: EmbeddingChoice) -> Iterator[EmbeddingChoice]:
    """A store from an earlier release knows only the model's name and width."""
    if earlier.choice:
        yield earlier.choice
        return
    model = earlier.embedding.model
    for guess in (replace(now, model=model), EmbeddingChoice(model, now.precision)):
        yield from (replace(guess, dimensions=dimensions) for dimensions in (None, earlier.embedding.dimensions))


def _outage(choice: EmbeddingChoice, earlier: EmbeddingSet, settings: Settings) -> str | None:
    try:
        _, outage = inspect_served(choice, settings.cache, earlier.embedding)
    except KvarnError as error:
        outage = str(error)
    return outage and f"The earlier endpoint fails ({outage}). Its key goes in embedding_old_api_key."


def _called(embedding: EmbeddingRecipe) -> str:
    return f"{embedding.model} (recipe {embedding.recipe})"
