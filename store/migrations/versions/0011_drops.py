from contextlib import suppress

from alembic import op

from schemas.errors import BadInputError
from schemas.events import parse_event
from store.schema import run_sql_beside

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    """The tenders already stored get their packs, or a pack would be called complete without them."""
    run_sql_beside(__file__)
    run = op.get_bind().exec_driver_sql
    for id, newest in run("SELECT id, revision FROM documents WHERE kind = 'tender' AND content IS NOT NULL").all():
        found = run("SELECT original FROM revisions WHERE document_id = %s AND revision = %s", (id, newest))
        with suppress(BadInputError):
            event = parse_event(found.scalar_one())
            run("UPDATE documents SET pack = %s, file = %s WHERE id = %s", (event.pack_name, event.file_name, id))
