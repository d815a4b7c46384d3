"""Correlation graphs, their threshold and their maximum cliques."""
