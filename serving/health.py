"""Health."""

from fastapi import APIRouter

from serving.needs import Shared

router = APIRouter(tags=["operations"])


@router.get("/health")
def health(shared: Shared) -> dict[str, str]:
    """Answers once the query embedder is loaded and Postgres does."""
    with shared.pool.connection():
        return {"status": "ok"}
