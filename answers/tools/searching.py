"""Text search and semantic search."""

from functools import partial
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from answers.resources import Resources
from answers.search import search
from answers.tools.arguments import Arguments, Choices, at_most
from answers.tools.citations import credit, stretch
from answers.tools.results import Result, fitting
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import BadInputError
from schemas.kinds import Kind
from schemas.modes import Mode
from schemas.search import LONGEST_QUERY, Hit, Search
from schemas.sources import Source

MOST_HITS = 20
DEEPEST = 500
LONGEST_PUBLIC_QUERY = 300
LONGEST_PASSAGE = 1500
KIND_CALLED = {"speeches": "speech", "motions": "motion", "articles": "article", "news": "article", "tenders": "tender"}

AnyKind = Annotated[Kind, BeforeValidator(lambda name: KIND_CALLED.get(name, name))]


class Asked(Arguments):
    other_names: ClassVar = {"q": "query", "kinds": "kind", "parties": "party", "speakers": "speaker"}

    query: str = Field(max_length=LONGEST_QUERY, description="What to search for.")
    kind: Annotated[list[AnyKind], Choices] = Field([], description="Only these kinds of document.")
    party: list[str] = Field([], description="Party codes, such as S or M.")
    speaker: list[str] = Field([], description="Names or surnames of speakers or signers.")
    since: str = Field("", description="The first year, month or day: 2023, 2023-02 or 2023-02-28.")
    until: str = Field("", description="The last year, month or day, included.")
    limit: Annotated[int, at_most(MOST_HITS)] = Field(8, description=f"How many hits, at most {MOST_HITS}.")
    offset: int = Field(0, ge=0, le=DEEPEST, description="To continue: the next_offset of the last result.")


class Hits(Result):
    hits: list[Source] = Field(description="The best passage of each document, the best first.")


def find(mode: Mode, resources: Resources, grant: Grant, asked: Asked) -> Hits:
    """One hit past the page tells whether there are more."""
    if grant.is_public and len(asked.query) > LONGEST_PUBLIC_QUERY:
        raise BadInputError(f"query: without a token, the limit is {LONGEST_PUBLIC_QUERY} characters. Shorten it.")
    filters = asked.model_dump(include={"party", "speaker", "since", "until", "offset"}, exclude_defaults=True)
    request = Search(q=asked.query, mode=mode, kind=grant.narrowed(asked.kind), limit=asked.limit + 1, **filters)
    with resources.pool.connection() as connection:
        found = search(connection, resources.embedders, request)
    hits = fitting(map(_source, found[: asked.limit]))
    if len(found) == len(hits):
        return Hits(hits=hits, note=None if hits else "No hits. Try other or fewer words, or fewer filters.")
    if (following := asked.offset + len(hits)) > DEEPEST:
        return Hits(hits=hits, note="There are more hits. To reach them, add words or filters.")
    return Hits(hits=hits, note=f"There are more hits: repeat the call with offset={following}.", next_offset=following)


def _source(hit: Hit) -> Source:
    about = credit(hit.title, hit.speaker, hit.party, hit.date, hit.url)
    return Source(**stretch(hit.document_id, hit.start_offset, hit.text, LONGEST_PASSAGE), **about)


TEXT_SEARCH = Tool(
    "text_search",
    "Find documents that contain certain words. Best for names, terms and exact wording. Give one to four words in "
    'the documents\' own language: all must occur, in any inflection. "Two words" is a phrase, -word excludes, and '
    "this OR that takes either. Gives each document's best passage, with an id to cite.",
    Asked,
    Hits,
    partial(find, Mode.TEXT),
)
SEMANTIC_SEARCH = Tool(
    "semantic_search",
    "Find documents by meaning, whatever words they use. Best for a topic or a question: write a short sentence, in "
    "any language. Gives the nearest passages, each with an id to cite. The nearest can be beside the point, so read "
    "them before you rely on them.",
    Asked,
    Hits,
    partial(find, Mode.SEMANTIC),
)
