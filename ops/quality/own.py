"""The user's own suites, one to a file. They see the api views as the read-only role does."""

import json
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, Field, ValidationError, model_validator

from ops.quality.validation import Expected, Outcome, validate
from schemas.errors import BadInputError, SetupError, describe
from schemas.own_files import own_text, parsed
from schemas.quality import CheckResult
from schemas.settings import Settings
from store.reader import reader_url
from store.user_sql import reading, run_sql

SECONDS = 30
MOST_UNEXPECTED_ROWS = 1000
KEYS = ("document_id", "id")
MOST_VALUES = 1_000_000


def _yaml(text: str) -> object:
    """A few aliases can stand for any number of values, which a message or a query would then spell out."""
    try:
        document = yaml.safe_load(text)
    except (yaml.YAMLError, AttributeError, LookupError) as error:  # the last two come from a tag such as !!bool
        raise ValueError(error) from None
    values = [document]
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        if len(values) > MOST_VALUES:
            raise BadInputError(f"has over {MOST_VALUES:,} values, with its aliases written out")
    return document


FORMATS: dict[str, Callable[[str], object]] = {
    ".toml": tomllib.loads,
    ".json": json.loads,
    ".yaml": _yaml,
    ".yml": _yaml,
}


class OwnSuite(BaseModel):
    """Other keys are passed over, so that a suite that Great Expectations has saved needs only its view."""

    view: str | None = Field(None, pattern=r"^(api\.)?\w+$")
    query: str | None = None
    expectations: list[Expected] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_rows_to_judge(self) -> Self:
        if bool(self.view) == bool(self.query):
            raise ValueError('give either a view, such as "api.documents", or a query')
        return self

    @property
    def rows(self) -> str:
        return _all_of(self.query) if self.query else f"SELECT * FROM {self.view}"


def own_files(settings: Settings) -> list[Path]:
    folder = settings.expectations or settings.home / "expectations"
    try:
        files = sorted(folder.iterdir()) if settings.expectations or folder.exists() else []
    except OSError as error:
        raise SetupError(f"The folder {folder} cannot be read: {error.strerror}. Correct `expectations`.") from error
    return [path for path in files if path.suffix.lower() in FORMATS and not path.name.startswith(".")]


def run_own(settings: Settings, name: str, path: Path) -> list[CheckResult]:
    try:
        suite, url = read_suite(path), reader_url(settings)
        columns = run_sql(url, f"{suite.rows} LIMIT 0", 1, SECONDS).columns
        with reading(url, SECONDS) as connection:
            key = next((key for key in KEYS if key in columns), None)
            outcomes = validate(connection, suite.rows, list(map(_bounded, suite.expectations)), key)
    except BadInputError as error:
        raise BadInputError(f"{str(error).rstrip('.')}. Correct {path}, or remove it.") from error
    return [
        CheckResult(check_name=f"{name}#{n}", suite=name, expectation=_in_words(one), message=_fault(one, found, path))
        for n, (one, found) in enumerate(zip(suite.expectations, outcomes, strict=True), 1)
    ]


def read_suite(path: Path) -> OwnSuite:
    suffix = path.suffix.lower()
    try:
        text = unicodedata.normalize("NFC", own_text(path))  # as the store has its text
        return OwnSuite.model_validate(parsed(text, suffix[1:].upper(), FORMATS[suffix]) or {})
    except ValidationError as error:
        raise BadInputError(describe(error)) from None
    except BadInputError as error:
        raise BadInputError(f"The file {error}") from None


def _all_of(query: str) -> str:
    return f"SELECT * FROM (\n{query.strip().rstrip(';')}\n) AS own"


def _bounded(expected: Expected) -> Expected:
    """Great Expectations would fetch every row that such a query finds."""
    if not isinstance(query := expected.kwargs.get("unexpected_rows_query"), str):
        return expected
    bounded = {"unexpected_rows_query": f"{_all_of(query)} LIMIT {MOST_UNEXPECTED_ROWS}"}
    return replace(expected, kwargs=expected.kwargs | bounded)


def _in_words(expected: Expected) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in expected.kwargs.items())
    return expected.description or f"{expected.type}({arguments})"


def _fault(expected: Expected, outcome: Outcome, path: Path) -> str | None:
    if outcome.error:
        return f"It could not run: {outcome.error.rstrip('.')}. Correct {path}."
    remedy = f"Correct the data, or the expectation in {path}."
    return None if outcome.success else f"Not met: {_in_words(expected).rstrip('.')}: {outcome.where()}. {remedy}"
