"""Where the models that Kvarn itself has started can be reached, for programs outside Ray."""

from collections.abc import Mapping

from schemas.models import Casting, Model
from store.database import Connection, named_sql

queries = named_sql("model_servers")


def announce_servers(connection: Connection, models: Mapping[str, Model]) -> None:
    """By label, each with its addresses and key. It holds for thirty seconds."""
    for label, model in models.items():
        queries.announce(connection, label=label, name=model.name, urls=model.urls, api_key=model.api_key)


def with_servers(connection: Connection, casting: Casting) -> Model:
    """The model with the addresses and key that reach it now. It has no address while its vLLM is starting."""
    if casting.model.urls or not (found := queries.servers(connection, label=casting.label, name=casting.model.name)):
        return casting.model
    urls, api_key = found
    return casting.model.model_copy(update={"urls": urls, "api_key": api_key})
