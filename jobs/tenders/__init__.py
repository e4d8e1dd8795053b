"""Finds the requirements in a tender file's clauses.

`survey` does so with the `builtin` readers and gives each clause its `traits`. `step` has a model's `replicas` read
the file too. `synthesis` sums up a whole pack.
"""
