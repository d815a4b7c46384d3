"""The words in which `choose` judges a dataset, and each of its clusters."""

import math

CLUSTERS, NO_STRUCTURE = "clusters", "no structure"
STABLE, DISSOLVED = 0.75, 0.5  # Hennig 2007
SIGNIFICANT = 0.05  # p, for clusters of samples
GRADES = ("stable", "doubtful", "dissolved")


def grade(stability: float) -> str:
    if math.isnan(stability):
        return ""
    return "stable" if stability >= STABLE else "doubtful" if stability >= DISSOLVED else "dissolved"
