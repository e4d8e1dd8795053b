"""Tender packs: who reads a file's clauses, and what becomes of their findings."""
