"""Whether a clause binds the bidder now, or the supplier under the contract."""

from collections import Counter
from functools import lru_cache

from jobs.tenders.traits.lexicon import REMEMBERED_TEXTS
from jobs.tenders.traits.places import Weights, tally
from jobs.tenders.traits.vocabulary import WORDS
from schemas.papers import Clause
from schemas.tenders import FileType, Phase

NAMING, HINTING = WORDS.lexicon("phase"), WORDS.lexicon("phase_hints")
WEIGHTS = Weights(own=1, lead_in=0.8, heading=0.7, outer_heading=0.9)
NAME = 3
LEAN_TO_BID = {FileType.CONTRACT_TERMS: -5, FileType.SPECIFICATION: -1.5, FileType.PRICE_FORM: 2}
USUAL_LEAN = 0.5


def phase_of(clause: Clause, type: FileType) -> Phase:
    scores = tally(clause, WEIGHTS, _scores_of)
    is_bid = scores[Phase.BID] + LEAN_TO_BID.get(type, USUAL_LEAN) > scores[Phase.CONTRACT]
    return Phase.BID if is_bid else Phase.CONTRACT


@lru_cache(REMEMBERED_TEXTS)
def _scores_of(text: str) -> Counter[str]:
    return Counter(NAMING.find(text) * NAME + HINTING.find(text))
