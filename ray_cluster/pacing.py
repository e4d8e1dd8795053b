"""How much of a reprocessing may go to a model: a few documents first, and more as the replies prove good."""

import math

from schemas.ledger import EXTRACT
from store.reprocessings import Standing, Trial

FIRST_DOCUMENTS, FIRST_FILES = 20, 3
GROWTH = 5
FEWEST_TO_JUDGE = 20


def bad_share(trial: Trial) -> float:
    """Of the replies, those that failed their checks. A document that failed counts as two such."""
    return (trial.refused + 2 * trial.failed) / max(1, trial.replies + 2 * trial.failed)


def is_bad(trial: Trial) -> bool:
    return trial.replies + 2 * trial.failed >= FEWEST_TO_JUDGE and bad_share(trial) > 0.5


def waves(standing: Standing) -> list[tuple[Trial, int]]:
    """How many more documents each recipe may have. With a budget, no more than its cost so far leaves room for."""
    going = [trial for trial in standing.trials if not trial.stopped]
    spare = math.inf if standing.token_budget is None else standing.token_budget - standing.tokens
    spare -= sum(trial.under_way * _cost(trial) for trial in going)
    allowed = []
    for trial in going:
        more = min(trial.held, _earned(trial) - trial.released)
        if spare < math.inf:
            more = min(more, int(spare // _cost(trial)) if _cost(trial) else trial.finished + 1 - trial.under_way)
        if more > 0 and spare > 0:
            allowed.append((trial, more))
            spare -= more * _cost(trial)
    return allowed


def is_spent(standing: Standing) -> bool:
    """The tokens are gone, or too few are left for any document that waits."""
    if standing.token_budget is None:
        return False
    spare, waiting = standing.token_budget - standing.tokens, [trial for trial in standing.trials if trial.held]
    only_those = standing.outstanding == sum(trial.held for trial in waiting)
    return bool(waiting) and (spare <= 0 or (only_those and all(_cost(trial) > spare for trial in waiting)))


def _earned(trial: Trial) -> int:
    """A slow document or two do not hold up the rest."""
    first = FIRST_FILES if trial.asks.step == EXTRACT else FIRST_DOCUMENTS
    return GROWTH * trial.finished if trial.finished >= 0.75 * first else first


def _cost(trial: Trial) -> float:
    return trial.tokens / trial.finished if trial.finished else 0
