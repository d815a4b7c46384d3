"""Robustness and what derives from it."""
