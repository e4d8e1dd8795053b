"""Articles as a reader meets them: the stories of a period, and keywords with their explanations."""
