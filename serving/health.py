"""Health."""

from fastapi import APIRouter

from serving.needs import Shared

router = APIRouter(tags=["operations"])


@router.get("/health")
@router.get("/health/live")
def health(shared: Shared) -> dict[str, str]:
    """Answers once the query embedder is loaded and Postgres does."""
    with shared.pool.connection():
        return {"status": "ok"}
