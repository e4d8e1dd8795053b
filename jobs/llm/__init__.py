"""The one client for language models, over the OpenAI protocol.

`checked` asks and verifies, `client` sends and retries, `servers` spreads the load, and `protocol` is the HTTP call.
"""
