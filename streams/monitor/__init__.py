"""The monitor: counts what each source sends, and raises alerts."""
