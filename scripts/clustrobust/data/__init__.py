"""Preparing an expression matrix for clustering: normalising, filtering and filling in missing values."""
