"""Kvarn's own suites."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ops.quality.offsets import read_offsets
from ops.quality.validation import Expected, Outcome, validate
from schemas.quality import CheckResult
from schemas.settings import Settings
from store import surveys
from store.database import connect


@dataclass(frozen=True)
class Check:
    suite: str
    measure: str
    expectation: str
    problem: str
    remedy: str = "Run `kvarn reprocess --force ID…`, which makes them anew from their originals."
    most: float = 0
    counts: bool = False

    @property
    def name(self) -> str:
        return f"{self.suite}.{self.measure}"

    def result(self, outcome: Outcome) -> CheckResult:
        message = outcome.error and f"It could not run: {outcome.error}"
        if not (outcome.success or message):
            way_out = f"If it is to stay so, run `kvarn check --accept {self.name}`."
            message = f"{self.problem}: {outcome.where(self.measure if self.counts else None)}. {self.remedy} {way_out}"
        return CheckResult(check_name=self.name, suite=self.suite, expectation=self.expectation, message=message)


SUITES = {
    suite: [Check(suite, measure, **words) for measure, words in checks.items()]
    for suite, checks in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}


def run_suite(settings: Settings, suite: str, accept: Collection[str]) -> list[CheckResult]:
    """The survey reads each row once. Great Expectations would read them again for each check, and for its examples."""
    checks = SUITES[suite]
    with connect(settings.database_url) as connection:
        surveys.survey(connection, suite, read_offsets(settings, connection) if suite == "kafka" else {})
        for check in checks:
            if check.name in accept:
                surveys.accept_findings(connection, check.name, check.measure, check.most)
            surveys.excuse_accepted(connection, check.name, check.measure)
        outcomes = validate(connection, surveys.MEASURES, list(map(_within_limit, checks)), "subject")
    return [check.result(outcome) for check, outcome in zip(checks, outcomes, strict=True)]


def _within_limit(check: Check) -> Expected:
    return Expected(
        type="expect_column_values_to_be_between", kwargs={"column": check.measure, "max_value": check.most}
    )
