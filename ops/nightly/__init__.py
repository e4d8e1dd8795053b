"""The nightly run: retries, reprocessing, quality checks and retention."""
