"""What an operator's tools poll: /health and /metrics."""
