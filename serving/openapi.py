"""The API's description."""

from fastapi import FastAPI


def describe(app: FastAPI) -> None:
    pass
