"""The conversation: one turn at a time, on the tools and guards of `ask`."""
