"""`--dry-run` and `--sample`: what a reprocessing would cost and give."""

from dataclasses import dataclass

from ops.reprocess.debts import documents_in, find_debts
from ops.reprocess.forecast import Price, price_of
from ops.reprocess.sample import Comparison, compare, draw
from ray_cluster.recipes import model_steps
from schemas.reprocessing import PastCall, Selection
from schemas.settings import Settings
from store.database import connect


@dataclass(frozen=True)
class Preview:
    """The counts are those expected of a real run, but for `sample_calls`, which were made for the samples."""

    stale: int
    embedded_passages: int
    llm_calls: int
    tokens: int
    seconds: float | None
    steps: list[Price]
    samples: list[Comparison]
    sample_calls: int
    failed: int = 0


def preview(settings: Settings, among: Selection, sample: int) -> Preview:
    steps, samples, sampled = model_steps(settings), list[Comparison](), dict[str, list[PastCall]]()
    with connect(settings.database_url) as connection:
        debts = find_debts(connection, settings, among, steps)
        for some in draw(debts, sample):
            compared, sampled[some.title] = compare(connection, settings, some, steps)
            samples += compared
        prices = [price_of(connection, settings, debt, steps, sampled.get(debt.title, ())) for debt in debts]
    seconds = [price.seconds for price in prices]
    return Preview(
        stale=documents_in(debts),
        embedded_passages=sum(price.embedded_passages for price in prices),
        llm_calls=sum(price.llm_calls for price in prices),
        tokens=sum(price.prompt_tokens + price.completion_tokens for price in prices),
        seconds=None if None in seconds else round(sum(filter(None, seconds)), 1),
        steps=prices,
        samples=samples,
        sample_calls=sum(map(len, sampled.values())),
    )
