"""What a reader would look up in an article, and the sentences that explain it."""
