"""`kvarn reprocess`: redoes the results that are missing, or that other settings, prompts or code made."""

from ops.reprocess.run import reprocess

__all__ = ["reprocess"]
