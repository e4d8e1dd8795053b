"""`kvarn check`: surveys measure the store, and Great Expectations judges the measures, both in the database."""
