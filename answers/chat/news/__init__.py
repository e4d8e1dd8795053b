"""The news as one reader should have it, for a writer or for a built-in reply."""

from answers.chat.news.following import sources_on
from answers.chat.news.listing import Listing, stories_for

__all__ = ["Listing", "sources_on", "stories_for"]
