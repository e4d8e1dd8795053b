"""The recipes that a set of settings and prompts stand for, and the written results that fall short of them."""

from jobs.llm.prompt_files import Prompts
from jobs.tenders.step import ExtractRequirements
from jobs.written.step import NEWS, PARLIAMENT, WriteSummary
from schemas.kinds import Kind
from schemas.reprocessing import ModelRecipe
from schemas.settings import Settings
from store import stale

ModelStep = WriteSummary | ExtractRequirements


def model_steps(settings: Settings) -> dict[ModelRecipe, ModelStep]:
    """Reads the prompts as they are now."""
    if not (castings := settings.castings()):
        return {}
    prompts, summariser = Prompts(settings.prompts), castings["summariser"]
    reading = ExtractRequirements(castings["reader"], castings["classifier"], settings.tenders, prompts)
    steps: dict[tuple[Kind, ...], tuple[str, ModelStep]] = {
        (Kind.SPEECH, Kind.MOTION): (
            "summaries of speeches and motions",
            WriteSummary(summariser, prompts, PARLIAMENT),
        ),
        (Kind.ARTICLE,): ("summaries of articles", WriteSummary(summariser, prompts, NEWS)),
        (Kind.TENDER,): ("requirements of tenders", reading),
    }
    return {ModelRecipe(title, step.name, kinds, step.recipe): step for kinds, (title, step) in steps.items()}


def short_of(asks: ModelRecipe) -> stale.Stale:
    return stale.findings(asks.recipe) if Kind.TENDER in asks.kinds else stale.summaries(asks.recipe, asks.kinds)
