"""Choosing gene modules by how well they predict held-out samples.

`steps` puts the parts together, in this order: `folds`, `candidates`, `verdict`, `stability`, `answer` and `summary`.
`enrichment`, `traits` and `preservation` then test the chosen modules.
"""
