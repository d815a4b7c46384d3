"""The paper's own numbers, which serve for comparison alone."""

import functools

from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.files import read_tsv
from clustrobust.installation import ROOT

PUBLISHED = ROOT / "resources" / "published.tsv"
OTHERS = ("click", "som", "kmeans", "nnn", "qt", "wgcna")
SCORED = (*LINKAGES, "hierarchical", "paraclique", *OTHERS)


@functools.cache
def published_rows() -> dict[str, dict[str, str]]:
    return {row["dataset"]: row for row in read_tsv(PUBLISHED)}


def published_value(dataset: str, quantity: str) -> float | None:
    column = {"hierarchical": "hierarchical_mean", "spectral_threshold": "threshold"}.get(quantity, quantity)
    text = published_rows()[dataset][column]
    return None if text == "NA" else float(text)
