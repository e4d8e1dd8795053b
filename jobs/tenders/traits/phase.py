"""Whether a clause binds the bidder now, or the supplier under the contract."""

from jobs.tenders.traits.lexicon import WORD
from jobs.tenders.traits.tally import Tally, Weights
from jobs.tenders.traits.vocabulary import WORDS
from schemas.papers import Clause
from schemas.tenders import FileType, Phase

WEIGHTS = Weights(own=1, lead_in=0.8, heading=0.7, outer_heading=1.1)
TALLY = Tally([WORDS.lexicon("phase")], [WORDS.lexicon("phase_hints")], WEIGHTS)
PROMPTS = frozenset(WORDS.lists("words")["prompts"].split())
LEAN_TO_BID = {FileType.CONTRACT_TERMS: -3, FileType.SPECIFICATION: -0.5, FileType.PRICE_FORM: 2}
USUAL_LEAN = 0.5


def phase_of(clause: Clause, type: FileType) -> Phase:
    if (first := WORD.search(clause.text)) and first[0].lower() in PROMPTS and first[0].istitle():
        return Phase.BID
    scores = TALLY.of(clause)
    is_bid = scores[Phase.BID] + LEAN_TO_BID.get(type, USUAL_LEAN) > scores[Phase.CONTRACT]
    return Phase.BID if is_bid else Phase.CONTRACT
