"""Choosing gene modules from evidence: folds, held-out scores, the choice, and what is known of each module."""
