"""The Great Expectations checkpoint that judges the evidence. Importing this module takes seconds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas

from ops.expectations import gx, new_context
from ops.migration.verification import Evidence

SHARE_OF_EXPECTED = 0.9
NEEDED = {"tables", "counts", "hashes", "digests", "estimate", "total"}


@dataclass(frozen=True)
class Verdict:
    """`result` holds table names, counts and digests, and nothing of any row."""

    result: dict[str, object]
    faults: list[str]


def judge(evidence: list[Evidence], expect_rows: int | None) -> Verdict:
    """Passes only if every needed expectation is there and was met: an empty suite succeeds by itself."""
    figures = [_figures(found, expect_rows) for found in evidence]
    try:
        with new_context() as context:
            outcome = _run(context, _suite(len(evidence), expect_rows), pandas.DataFrame(figures))
    except gx.exceptions.GreatExpectationsError as error:
        return Verdict({"success": False, "evidence": figures}, [f"The checkpoint did not run: {error}"])
    results = {
        result.expectation_config.meta["check"]: result
        for run in outcome.run_results.values()
        for result in run.results
    }
    faults = [f"The check of {check} did not run." for check in sorted(NEEDED - results.keys())]
    for check, result in results.items():
        if not result.success:
            faults += _explain(check, result.result, evidence, expect_rows)
    return Verdict({**outcome.describe_dict(), "success": not faults, "evidence": figures}, list(dict.fromkeys(faults)))


def _figures(evidence: Evidence, expect_rows: int | None) -> dict[str, object]:
    """The user's word on the number of rows goes before the planner's."""
    return {
        "table": str(evidence.manifest.table.source),
        "source_rows": evidence.manifest.rows,
        "destination_rows": evidence.destination_rows,
        "matching_rows": evidence.matching_rows,
        "source_digest": str(evidence.manifest.digest),
        "destination_digest": str(evidence.digest),
        "rows_of_move": evidence.manifest.rows + evidence.moved_before,
        "least_plausible": evidence.least_plausible if expect_rows is None else 0,
    }


def _suite(tables: int, expect_rows: int | None) -> list[Any]:
    def equal(check: str, first: str, second: str) -> Any:
        return gx.expectations.ExpectColumnPairValuesToBeEqual(column_A=first, column_B=second, meta={"check": check})

    least = 1 if expect_rows is None else math.ceil(expect_rows * SHARE_OF_EXPECTED)
    return [
        gx.expectations.ExpectTableRowCountToEqual(value=tables, meta={"check": "tables"}),
        equal("counts", "source_rows", "destination_rows"),
        equal("hashes", "source_rows", "matching_rows"),
        equal("digests", "source_digest", "destination_digest"),
        gx.expectations.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="rows_of_move", column_B="least_plausible", or_equal=True, meta={"check": "estimate"}
        ),
        gx.expectations.ExpectColumnSumToBeBetween(column="rows_of_move", min_value=least, meta={"check": "total"}),
    ]


def _run(context: Any, suite: list[Any], figures: pandas.DataFrame) -> Any:
    asset = context.data_sources.add_pandas("migration").add_dataframe_asset("tables")
    validation = gx.ValidationDefinition(
        name="migration",
        data=asset.add_batch_definition_whole_dataframe("tables"),
        suite=context.suites.add(gx.ExpectationSuite("migration", suite)),
    )
    checkpoint = gx.Checkpoint(
        name="migration", validation_definitions=[context.validation_definitions.add(validation)]
    )
    return context.checkpoints.add(checkpoint).run(batch_parameters={"dataframe": figures})


def _explain(check: str, result: dict[str, Any], evidence: list[Evidence], expect_rows: int | None) -> list[str]:
    if check == "total" and result:
        rows = sum(found.manifest.rows for found in evidence)
        if expect_rows is None:
            return ["The source has no rows to move. If that is right, say so with --expect-rows 0."]
        return [f"The source has {rows:,} rows to move, far fewer than the {expect_rows:,} of --expect-rows."]
    explain: Callable[[Evidence], str] = _implausible if check == "estimate" else _mismatch
    failed = [explain(evidence[place]) for place in result.get("partial_unexpected_index_list", [])]
    return failed or [f"The check of {check} could not be made."]


def _implausible(evidence: Evidence) -> str:
    table = evidence.manifest.table
    return (
        f"{table.source} has {evidence.manifest.rows:,} rows to move, far fewer than the planner's estimate of "
        f"{table.estimate:,}. If that is right, ANALYZE the table or give --expect-rows."
    )


def _mismatch(evidence: Evidence) -> str:
    table = evidence.manifest.table
    fault = (
        f"{table.source} has {evidence.manifest.rows:,} rows at the source and {evidence.destination_rows:,} at the "
        f"destination, of which {evidence.matching_rows:,} are known to be the same."
    )
    if evidence.missing_keys:
        fault += f" Missing there, among others: {'; '.join(evidence.missing_keys)}."
    if evidence.differing_keys:
        fault += f" Different there, and never overwritten: {'; '.join(evidence.differing_keys)}."
        fault += " Remove the version that is wrong, and run the command again."
    return fault if table.key else f"{fault} A table with no key is copied only into an empty one."
