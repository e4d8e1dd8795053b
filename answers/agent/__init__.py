"""The research agent: its tools, its history and its rounds."""
