"""The dependencies that a route names in its signature: `Shared` resources, and what the caller is `Granted`."""

from typing import Annotated

from fastapi import Depends, Request

from answers.resources import Resources
from schemas.access import Grant


async def _resources(request: Request) -> Resources:
    resources: Resources = request.app.state.resources
    return resources


async def _grant(request: Request) -> Grant:
    """The gate has decided it. A request that has not passed the gate has none, and fails."""
    grant: Grant = request.state.grant
    return grant


Shared = Annotated[Resources, Depends(_resources)]
Granted = Annotated[Grant, Depends(_grant)]
