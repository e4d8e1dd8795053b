"""News."""

from fastapi import APIRouter

router = APIRouter()
