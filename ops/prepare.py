"""What must be in place before Kvarn's services start. Safe to repeat."""

from jobs.embedding.download import describe_model
from jobs.embedding.served import inspect_served
from jobs.llm.inspection import inspect_servers
from jobs.llm.prompt_files import Prompts
from jobs.stories import sketching
from ops.alerts import send_kept_alerts
from ops.cli.output import say
from schemas.ledger import NO_RUN
from schemas.settings import Settings
from store.custody import require_open
from store.database import connect
from store.files import drop_unclaimed_files
from store.reader import provide_reader
from store.schema import migrate
from store.stale import cancel_model_work, queue_stale, sketches
from store.vectors import active_embedding, use_embedding
from streams.kafka import Broker


def prepare(settings: Settings) -> None:
    Prompts(settings.prompts)
    models = settings.models_in_use()
    for label, model in models.items():
        for problem in inspect_servers(model, label):
            say(f"{problem}. Summaries and tenders' replicas wait for it, and everything else works.")
    Broker(settings).create_topics()
    send_kept_alerts(settings)
    with connect(settings.database_url) as connection:
        require_open(connection)
    migrate(settings.database_url)
    embedding = describe_model(settings.embedding, settings.cache)
    with connect(settings.database_url) as connection:
        if settings.embedding_url:
            embedding, outage = inspect_served(settings.embedding, settings.cache, active_embedding(connection))
            if outage:
                say(f"{outage}. New documents and search by meaning wait for it, and text search works.")
        use_embedding(connection, embedding)
        provide_reader(connection, settings)
        drop_unclaimed_files(connection)
        if not models and (cancelled := cancel_model_work(connection)):
            say(f"No model is set, so {cancelled:,} documents keep their built-in results. See `kvarn reprocess`.")
        if queued := queue_stale(connection, sketches(sketching.recipe(embedding)), NO_RUN):
            say(f"{queued:,} stored articles are getting their stories. `kvarn wait` returns when they have them.")
