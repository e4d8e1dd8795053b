"""The number guard: a claim's figures, its period, and the rows that it gives them to."""
