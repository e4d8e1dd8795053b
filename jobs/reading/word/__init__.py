"""Word's own formats: docx, docm and dotx."""

from jobs.reading.word.body import read

__all__ = ["read"]
