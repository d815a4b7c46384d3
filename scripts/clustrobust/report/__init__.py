"""Figures and the report page, from a results folder's tables."""
