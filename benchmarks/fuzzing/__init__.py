"""What `benchmarks.fuzz` and the tests of the parsers share."""
