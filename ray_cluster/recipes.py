"""The recipes that a set of settings and prompts stand for, and the stored results that fall short of them."""

from jobs import cleaning, passages, summary, terms
from jobs.llm.prompt_files import Prompts
from jobs.stories import sketching
from jobs.summary import news
from jobs.tenders import survey
from jobs.tenders.step import ExtractRequirements
from jobs.written.step import NEWS, PARLIAMENT, WriteSummary
from schemas.kinds import Kind
from schemas.ledger import PREPARE
from schemas.reprocessing import ModelRecipe
from schemas.settings import Settings
from store import stale
from store.database import Connection
from store.vectors import active_embedding, passage_table, wanted_embedding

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


def unprepared(connection: Connection, settings: Settings) -> list[stale.Stale]:
    """Each way in which a document can need preparing again."""
    ways = [
        stale.preparations(cleaning.RECIPE, passages.RECIPE, terms.RECIPE),
        stale.unindexed(),
        stale.builtin_summaries([summary.RECIPE, news.RECIPE], [Kind.SPEECH, Kind.MOTION, Kind.ARTICLE]),
        stale.surveys(survey.recipe(settings.tenders)),
    ]
    if active := active_embedding(connection):
        ways += [stale.passages(passage_table(active), PREPARE), stale.sketches(sketching.recipe(active))]
    return ways


def unembedded(connection: Connection) -> list[stale.Stale]:
    return [stale.passages(passage_table(wanted))] if (wanted := wanted_embedding(connection)) else []
