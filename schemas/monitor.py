"""The settings of the monitor."""

from pydantic import BaseModel, ConfigDict


class Monitoring(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
