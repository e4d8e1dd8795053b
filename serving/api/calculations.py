"""Calculations."""

from fastapi import APIRouter

router = APIRouter()
