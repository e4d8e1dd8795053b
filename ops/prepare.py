"""What must be in place before Kvarn's services start. Safe to repeat."""

from jobs.llm.inspection import inspect_servers
from jobs.llm.prompt_files import Prompts
from jobs.stories import sketching
from ops.alerts.kept import send_kept_alerts
from ops.alerts.receivers import check_urls
from ops.cli.output import say
from ops.embedding_model import adopt_embedding
from schemas.ledger import NO_RUN, Priority
from schemas.settings import Settings
from store.custody import require_open
from store.database import connect
from store.files import drop_unclaimed_files
from store.reader import provide_reader
from store.schema import migrate
from store.stale import cancel_model_work, queue_stale, sketches
from store.vectors import active_embedding
from streams.kafka import Broker


def prepare(settings: Settings) -> None:
    Prompts(settings.prompts)
    check_urls(settings)
    models = settings.models_in_use()
    for label, model in models.items():
        for problem in inspect_servers(model, label):
            say(f"{problem}. Summaries and tenders' replicas wait for it, and everything else works.")
    Broker(settings).create_topics()
    with connect(settings.database_url) as connection:
        require_open(connection)
    migrate(settings.database_url)
    send_kept_alerts(settings)
    with connect(settings.database_url) as connection:
        before, embedding = active_embedding(connection), adopt_embedding(connection, settings, say)
        provide_reader(connection, settings)
        drop_unclaimed_files(connection)
        if not models and (cancelled := cancel_model_work(connection)):
            say(f"No model is set, so {cancelled:,} documents keep their built-in results. See `kvarn reprocess`.")
        # After a switch of models the articles have their summaries, which a reprocessing leaves as they are.
        priority = Priority.BACKFILL if before == embedding else Priority.REPROCESS
        if queued := queue_stale(connection, sketches(sketching.recipe(embedding)), NO_RUN, priority):
            say(f"{queued:,} stored articles are getting their stories. `kvarn wait` returns when they have them.")
