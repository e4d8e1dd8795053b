"""Backups of the store, and restores from them."""
