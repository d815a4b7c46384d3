"""Runs as tables of cluster labels: ours, and those of other tools."""
