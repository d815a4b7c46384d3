"""Benchmarks of `choose` for samples and for cells."""
