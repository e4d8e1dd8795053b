"""The news as one reader should have it, for a writer or for a built-in reply."""
