"""The research tools over MCP, by HTTP and by standard input and output."""
