"""Checks the figures and citations of a text that was written elsewhere."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import Field

from answers.verify import verify
from schemas.verify import MOST_ITEMS, Submitted, Verified
from serving.lanes import VERIFYING
from serving.needs import Granted

router = APIRouter(tags=["verify"])


Several = Annotated[list[Submitted], Field(max_length=MOST_ITEMS)]


@router.post("/verify", summary="Check texts", response_model_exclude_unset=True)
async def verify_texts(given: Annotated[Submitted | Several, Body()], grant: Granted) -> Verified | list[Verified]:
    """One result for one text, and a list for a list. Nothing is read from the store, and no model is called."""
    grant.require_reading()
    return await VERIFYING.run(lambda: list(map(verify, given)) if isinstance(given, list) else verify(given))
