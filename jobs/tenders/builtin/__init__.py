"""Five readers that need no language model. Each reads in its own way, and one finder is enough."""

from jobs.tenders.builtin.readers import RECIPE, BuiltinReaders

__all__ = ["RECIPE", "BuiltinReaders"]
