"""`kvarn reprocess`: redoes summaries and tenders that other settings, prompts or readers made."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from jobs.llm.prompt_files import Prompts
from jobs.tenders import survey
from jobs.tenders.step import ExtractRequirements
from jobs.written.step import NEWS, PARLIAMENT, WriteSummary
from ops.waiting import wait_for_run
from schemas.settings import Settings
from store import stale
from store.database import connect


@dataclass(frozen=True)
class ReprocessReport:
    stale: int = 0
    failed: int = 0
    embedded_passages: int = 0
    llm_calls: int = 0


def reprocess(
    settings: Settings, dry_run: bool, wait: bool, tell: Callable[[str], None], progress: Callable[[str], None]
) -> ReprocessReport:
    outdated, run = stale_tenders(settings, None), uuid4()
    if casting := settings.casting("summariser"):
        writers = (WriteSummary(casting, Prompts(settings.prompts), genre) for genre in (PARLIAMENT, NEWS))
        outdated.append(stale.summaries(*(writer.recipe for writer in writers)))
    else:
        tell("No language model is set, so there are no summaries to write.")
    with connect(settings.database_url) as connection:
        count = sum(
            stale.count_stale(connection, some) if dry_run else stale.queue_stale(connection, some, run)
            for some in outdated
        )
    if dry_run or not wait:
        return ReprocessReport(count)
    done = wait_for_run(settings, run, count, 0, tell, progress)
    return ReprocessReport(count, done.failed, done.embedded_passages, done.llm_calls)


def stale_tenders(settings: Settings, pack: str | None) -> list[stale.Stale]:
    """In one pack, or in all."""
    surveys = stale.surveys(recipe := survey.recipe(settings.tenders), pack)
    if not (castings := settings.castings()):
        return [surveys]
    step = ExtractRequirements(castings["reader"], castings["classifier"], settings.tenders, Prompts(settings.prompts))
    return [surveys, stale.findings(recipe, step.recipe, pack)]
