"""Comparisons of each algorithm with an independent implementation."""
