"""Choosing clusters of cells: the finest that are all stable, and lie apart from each other."""
