"""What `kvarn reprocess` is asked to do, and what comes of it."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from schemas import ledger
from schemas.kinds import Kind


class Step(StrEnum):
    PREPARE = ledger.PREPARE
    EMBED = ledger.EMBED
    SUMMARISE = ledger.SUMMARISE
    EXTRACT = ledger.EXTRACT


@dataclass(frozen=True)
class Selection:
    """Which results are looked at. Whatever is left empty narrows nothing. With `force`, none is up to date."""

    kinds: tuple[Kind, ...] = ()
    steps: tuple[Step, ...] = ()
    since: date | None = None
    until: date | None = None
    pack: str | None = None
    ids: tuple[str, ...] = ()
    force: bool = False


@dataclass(frozen=True)
class Terms:
    """When a run stops before it is through. An `unattended` one leaves alone a recipe that has been stopped before."""

    minutes: float | None = None
    tokens: int | None = None
    keep_going: bool = False
    unattended: bool = False


@dataclass(frozen=True)
class ModelRecipe:
    """What a model is asked about documents of some kinds."""

    title: str
    step: str
    kinds: tuple[Kind, ...]
    recipe: str

    @property
    def subject(self) -> str:
        return f"{self.title}, recipe {self.recipe}"


class PastCall(NamedTuple):
    """What a price is reckoned from. `ended` is in seconds, on any clock."""

    ended: float
    seconds: float
    characters: int
    prompt_tokens: int | None
    completion_tokens: int | None
    rewrite: bool


@dataclass(frozen=True)
class ReprocessReport:
    """`stale` counts documents, `refused` replies, and `left` the work that was taken back.

    `stopped` says why it ended early, and `over_budget` that this was no fault.
    """

    stale: int = 0
    failed: int = 0
    embedded_passages: int = 0
    llm_calls: int = 0
    tokens: int = 0
    refused: int = 0
    left: int = 0
    stopped: str | None = None
    over_budget: bool = False
