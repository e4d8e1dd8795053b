"""Keeps names, phone numbers, mail addresses and personal numbers from a model."""

from jobs.privacy.veil import Veil

__all__ = ["Veil"]
