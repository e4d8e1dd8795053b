"""One run of `kvarn migrate`: whatever happens, it ends in a receipt, and a refusal in an alert too."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ops.alerts.kept import report_migration
from ops.migration import engine
from ops.migration.addresses import require_readable, shown
from ops.migration.planning import make_plan
from ops.migration.receipts import Receipt, now, receipts
from ops.migration.rows import Side, open_side
from ops.migration.way_back import UNCOUNTED, check_way_back, command_back
from schemas.errors import KvarnError, SetupError
from schemas.migration import Objection, Outcome, Request, Table
from schemas.settings import Settings, load_settings
from schemas.telling import Tell


@dataclass(frozen=True)
class Load:
    """`rows` is None where they could be neither counted nor estimated."""

    table: str
    rows: int | None
    bytes: int
    creates: bool


@dataclass
class Preview:
    """What a dry run finds. `refused` is why the real one would be refused."""

    tables: list[Load] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    refused: str | None = None


def preview_tables(request: Request) -> Preview:
    preview = Preview()
    with failure_as_refusal(preview):
        _require_readable(request)
        plan = make_plan(request)
        with open_side(request.source, "source") as source:
            source.connection.execute("SET default_transaction_read_only = on")
            preview.tables = [Load(str(t.source), _rows(source, t), t.bytes, bool(t.create)) for t in plan.tables]
        preview.objections = plan.objections
        preview.refused = " ".join(o.reason for o in plan.objections if o.stops_copy or request.delete_source) or None
    return preview


def migrate_tables(request: Request, progress: Tell) -> Receipt:
    receipt = Receipt(
        subject=", ".join(request.tables),
        source=shown(request.source),
        destination=shown(request.destination),
        where=request.where,
        delete_source=request.delete_source,
        expect_rows=request.expect_rows,
    )
    with failure_as_refusal(receipt.outcome), recorded(settings := load_settings(), receipt):
        _require_readable(request)
        plan = make_plan(request)
        receipt.move_back, receipt.notes = command_back(request, plan), [UNCOUNTED]
        receipt.write(settings.home)
        resumes = any(map(receipt.resumes_deletion_of, receipts(settings.home)))
        engine.migrate(replace(request, resumes_deletion=resumes), plan, receipt.outcome, progress)
        if receipt.total("copied") or receipt.total("verified"):
            check_way_back(request, plan, receipt)
        elif receipt.outcome.refused:
            receipt.move_back, receipt.notes = None, []
        if not request.delete_source:
            receipt.notes += [f"Forbids deleting: {o.reason}" for o in plan.objections if not o.stops_copy]
    return receipt


@contextmanager
def recorded(settings: Settings, receipt: Receipt) -> Iterator[None]:
    """Nothing is touched unless the receipt can be written."""
    receipt.write(settings.home)
    with failure_as_refusal(receipt.outcome):
        yield
    receipt.ended_at = now()
    receipt.write(settings.home)
    report_migration(settings, receipt)


@contextmanager
def failure_as_refusal(result: Outcome | Preview) -> Iterator[None]:
    """The counts so far must reach the user after any fault, even one that nobody has foreseen."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001
        result.refused = " ".join(filter(None, [result.refused, _reason(error)]))


def _rows(source: Side, table: Table) -> int | None:
    try:
        return source.count(table)
    except SetupError:  # this role may not read them all, and the plan objects to that
        return table.estimate


def _reason(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "It was interrupted. Run the same command again."
    return str(error) if isinstance(error, KvarnError) else f"{type(error).__name__}: {error}"


def _require_readable(request: Request) -> None:
    require_readable(request.source, "--from")
    require_readable(request.destination, "--to")
