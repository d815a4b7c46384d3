"""Fetching, reading and preparing expression data."""
