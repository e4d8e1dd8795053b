"""The settings of the nightly."""

from pydantic import BaseModel, ConfigDict


class Nightly(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
