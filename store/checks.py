"""The latest result of each check, and the alerts that follow from it."""

from schemas.alerts import Alert
from schemas.quality import CheckResult
from store.alerts import open_alert, resolve_alerts
from store.database import Connection, named_sql, storable

queries = named_sql("checks")


def keep_results(connection: Connection, results: list[CheckResult]) -> None:
    """A suite that could not run says nothing of its checks, so their results and alerts stand."""
    stopped = [result.suite for result in results if result.check_name == result.suite]
    failed = {result.check_name for result in results if result.message}
    with connection.transaction():
        queries.hold_results(connection)
        for check_name, suite in list(queries.clear_results(connection, stopped=stopped)):
            if check_name not in failed:
                resolve_alerts(connection, check_name, [suite])
        queries.add_result(connection, [_row(result) for result in results])
        for result in results:
            if result.message:
                open_alert(
                    connection, Alert(check_name=result.check_name, subject=result.suite, message=result.message)
                )


def latest_results(connection: Connection) -> list[CheckResult]:
    """The failed ones first."""
    rows = queries.results(connection)
    return [CheckResult(**dict(zip(CheckResult.model_fields, row, strict=True))) for row in rows]


def _row(result: CheckResult) -> dict[str, object]:
    return {name: storable(value) if isinstance(value, str) else value for name, value in result}
