"""Cleaning: from an event to the text and facts that are stored."""

from jobs.cleaning.document import RECIPE, clean, tender_document

__all__ = ["RECIPE", "clean", "tender_document"]
