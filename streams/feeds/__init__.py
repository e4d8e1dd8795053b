"""News feeds: reading them, and following them over HTTP."""
