"""Exact maximum cliques."""
