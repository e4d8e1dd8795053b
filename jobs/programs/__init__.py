"""Programs that are fetched when they are first needed."""
