"""Collecting from the Riksdag's open data: its archives in bulk, and its API for what is new."""
